/* Chooses the cases to profile, and puts what their profiles show into their rows. */
#include "tool/profile/explain.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "profile/hot.h"
#include "results/amortise.h"
#include "tool/compare/paired_case.h"
#include "tool/profile/blame.h"

#include <math.h>

/* The first look at a profile comes after so many seconds, and each later one after twice as many.
 */
static const double first_seconds = 1.5;

struct explaining {
    struct paired *paired;
    struct binaries binaries;
};

/* A case and its rows, which lie together. */
struct case_rows {
    struct paired_case *the_case;
    struct change *rows;
    size_t count;
};

/* A profile is of the mean, and says little of a percentile. */
static bool follows_time(const struct change *row)
{
    return (tr_is_noisy(row->kind) && !row->distribution &&
            isfinite(row->old_value + row->new_value)) ||
           tr_starts_with(row->metric, "perf.") || tr_starts_with(row->metric, "kperf.");
}

static bool names_kernels(const struct change *row)
{
    return row->clock && row->functions.count;
}

static bool counts_instructions(const struct change *row)
{
    return tr_same(row->metric, "callgrind.instructions");
}

static struct change *moved_row(const struct case_rows *rows, bool (*fits)(const struct change *))
{
    for (size_t i = 0; i < rows->count; i++)
        if (tr_has_moved(&rows->rows[i]) && fits(&rows->rows[i]))
            return &rows->rows[i];
    return NULL;
}

/* `blamed` is what tr_blame said last. */
static void conclude(struct profile profiles[2], const double *costs,
                     const struct side_program sides[2], bool blamed, struct change *row)
{
    if (profiles[0].processes && profiles[1].processes && !blamed && !tr_interrupted()) {
        tr_list_hottest(profiles, costs, sides, &row->functions);
        tr_remark(row,
                  "tare is unsure which functions account for the change, and shows the hottest");
    }
    for (size_t side = 0; side < 2; side++) {
        tr_remark_on_unnamed(&profiles[side]);
        tr_profile_free(&profiles[side]);
    }
}

static double wall_time(const struct case_state *side)
{
    const struct metric *wall = tr_result_measured(side->result, "wall.time");

    return wall ? tr_metric_cost(wall) : NAN;
}

/* A look is left out if a slow set-up would take it past the time of the last. */
static void explain_time(struct explaining *explaining, const struct paired_case *the_case,
                         struct change *row)
{
    const struct run_options *options = explaining->paired->options;
    const struct side_program *given = the_case->programs->given;
    const char *labels[] = {given[0].label, given[1].label};
    struct profile profiles[2] = {{.binaries = &explaining->binaries},
                                  {.binaries = &explaining->binaries}};
    bool own = tr_same(row->metric, "wall.time"), blamed = false, sampled = true;
    double costs[] = {own ? row->old_value : wall_time(the_case->sides[0]),
                      own ? row->new_value : wall_time(the_case->sides[1])};
    double start = tr_now(options), last = ldexp(first_seconds, TR_MOST_LOOKS - 1);

    for (int look = 0; look < TR_MOST_LOOKS && sampled && !blamed; look++) {
        double spent = tr_now(options) - start, seconds = ldexp(first_seconds, look) - spent;

        if (look && (seconds <= 0 || spent + the_case->last_cost > last))
            continue;
        sampled = tr_profile_time(the_case->sides, 2, labels, seconds,
                                  TR_MOST_PROFILED / TR_MOST_LOOKS, profiles);
        blamed = profiles[0].processes >= TR_FEWEST_BLAMING_PAIRS &&
                 tr_blame(profiles, costs, given, &row->functions);
    }
    if (profiles[0].processes < TR_FEWEST_BLAMING_PAIRS)
        blamed = tr_blame(profiles, costs, given, &row->functions);
    conclude(profiles, costs, given, blamed, row);
}

static void explain_instructions(struct explaining *explaining, const struct paired_case *the_case,
                                 struct change *row)
{
    const struct side_program *given = the_case->programs->given;
    const char *labels[] = {given[0].label, given[1].label};
    struct profile profiles[2] = {{.binaries = &explaining->binaries},
                                  {.binaries = &explaining->binaries}};

    tr_profile_instructions(the_case->sides, 2, labels, profiles);
    conclude(profiles, NULL, given, tr_blame(profiles, NULL, given, &row->functions), row);
    row->functions.in_row_unit = true;
}

static struct case_rows *find_rows(struct paired *paired, struct comparison *comparison,
                                   size_t *owners)
{
    struct case_rows *all = tr_alloc(paired->case_count, sizeof *all);

    for (size_t i = 0, at = 0; i < paired->case_count; i++) {
        all[i] =
            (struct case_rows){.the_case = &paired->cases[i], .rows = comparison->changes + at};
        for (; at < comparison->change_count &&
               tr_same(comparison->changes[at].name, tr_case_name(paired->cases[i].latest));
             all[i].count++)
            owners[at++] = i;
    }
    return all;
}

static void tell(const struct paired *paired, const struct case_rows *rows)
{
    const struct run_options *options = paired->options;

    if (options->after_step)
        options->after_step(options->context, tr_case_name(rows->the_case->latest), 1);
}

void tr_explain(struct paired *paired, size_t most, struct comparison *comparison)
{
    struct explaining explaining = {.paired = paired};
    TR_AUTOFREE size_t *owners = tr_alloc(comparison->change_count, sizeof *owners);
    TR_AUTOFREE struct case_rows *all = find_rows(paired, comparison, owners);
    TR_AUTOFREE const struct change **ranked = tr_comparison_ranked(comparison);
    TR_AUTOFREE bool *taken = tr_alloc(paired->case_count, sizeof *taken);

    for (size_t i = 0, done = 0; i < comparison->change_count && done < most && !tr_interrupted();
         i++) {
        size_t owner = owners[ranked[i] - comparison->changes];
        bool on_device = moved_row(&all[owner], names_kernels);
        struct change *time = on_device ? NULL : moved_row(&all[owner], follows_time);
        struct change *count = moved_row(&all[owner], counts_instructions);

        if (!tr_has_moved(ranked[i]) || taken[owner] || (!time && !count))
            continue;
        taken[owner] = true;
        done++;
        if (time)
            explain_time(&explaining, all[owner].the_case, time);
        if (count)
            explain_instructions(&explaining, all[owner].the_case, count);
        tell(paired, &all[owner]);
    }
    tr_strings_merge(&comparison->notes, &explaining.binaries.remarks);
    tr_binaries_free(&explaining.binaries);
}
