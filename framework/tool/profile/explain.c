/* Chooses the cases to profile, and puts what their profiles show into their rows. */
#include "tool/profile/explain.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "profile/hot.h"
#include "results/amortise.h"
#include "tool/compare/paired_case.h"
#include "tool/profile/blame.h"
#include "tool/profile/same_code.h"

#include <math.h>

/* In seconds: to find what moved; and only to see what ran, if a pair took no longer than the last.
 */
static const double sampling_seconds = 1.5, glance_seconds = 0.02, longest_pair_for_a_glance = 0.25;

struct explaining {
    struct paired *paired;
    struct binaries binaries;
};

/* A case and its rows, which lie together. */
struct case_rows {
    struct paired_case *the_case;
    struct change *rows;
    size_t count;
    bool profiled;
};

static bool follows_time(const struct change *row)
{
    return tr_is_noisy(row->kind) || tr_starts_with(row->metric, "perf.") ||
           tr_starts_with(row->metric, "kperf.");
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

static void profile_time(const struct paired_case *the_case, double seconds, size_t processes,
                         struct profile profiles[2])
{
    const struct side_program *given = the_case->programs->given;

    tr_profile_time(the_case->sides, 2, (const char *[]){given[0].label, given[1].label}, seconds,
                    processes, profiles);
}

static void mark_same_code(const struct case_rows *rows, const struct profile profiles[2])
{
    if (!profiles[0].processes || !profiles[1].processes)
        return;

    bool same = rows->the_case->programs->identical ? !tr_ran_other_functions(profiles)
                                                    : tr_ran_same_code(profiles);

    for (size_t i = 0; i < rows->count; i++)
        rows->rows[i].same_code = same && !tr_interrupted();
}

static void blame(const struct paired_case *the_case, const struct profile profiles[2],
                  const double *costs, struct change *row)
{
    const struct side_program *given = the_case->programs->given;

    if (!profiles[0].processes || !profiles[1].processes)
        return;
    tr_blame(profiles, costs, (const char *[]){given[0].sources, given[1].sources},
             &row->functions);
    tr_remark_on_unnamed(&profiles[0]);
    tr_remark_on_unnamed(&profiles[1]);
    if (!row->functions.count && !row->same_code && !tr_interrupted())
        tr_remark(row, "no function's change stands clear of the noise in its profile");
}

static double wall_time(const struct case_state *side)
{
    const struct metric *wall = tr_result_measured(side->result, "wall.time");

    return wall ? tr_metric_cost(wall) : NAN;
}

static void explain_time(struct explaining *explaining, struct case_rows *rows, struct change *row)
{
    const struct paired_case *the_case = rows->the_case;
    struct profile profiles[2] = {{.binaries = &explaining->binaries},
                                  {.binaries = &explaining->binaries}};
    bool own = tr_same(row->metric, "wall.time");
    double costs[] = {own ? row->old_value : wall_time(the_case->sides[0]),
                      own ? row->new_value : wall_time(the_case->sides[1])};

    profile_time(the_case, sampling_seconds, TR_MOST_PROFILED, profiles);
    mark_same_code(rows, profiles);
    blame(the_case, profiles, costs, row);
    rows->profiled = true;
    tr_profile_free(&profiles[0]);
    tr_profile_free(&profiles[1]);
}

static void explain_instructions(struct explaining *explaining, const struct paired_case *the_case,
                                 struct change *row)
{
    const struct side_program *given = the_case->programs->given;
    struct profile profiles[2] = {{.binaries = &explaining->binaries},
                                  {.binaries = &explaining->binaries}};

    tr_profile_instructions(the_case->sides, 2, (const char *[]){given[0].label, given[1].label},
                            profiles);
    blame(the_case, profiles, NULL, row);
    tr_profile_free(&profiles[0]);
    tr_profile_free(&profiles[1]);
}

/* --processes asks for exactly so many, so only a case that moved gets more. */
static void glance(struct explaining *explaining, const struct case_rows *rows)
{
    const struct paired_case *the_case = rows->the_case;
    struct profile profiles[2] = {{.binaries = &explaining->binaries},
                                  {.binaries = &explaining->binaries}};
    bool compared = false, moved = false;

    for (size_t i = 0; i < rows->count; i++) {
        compared |= tr_was_compared(&rows->rows[i]);
        moved |= tr_has_moved(&rows->rows[i]);
    }
    if (!compared || rows->profiled || the_case->programs->identical ||
        the_case->last_cost > longest_pair_for_a_glance ||
        (explaining->paired->options->processes && !moved))
        return;
    profile_time(the_case, glance_seconds, 1, profiles);
    mark_same_code(rows, profiles);
    tr_profile_free(&profiles[0]);
    tr_profile_free(&profiles[1]);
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

/* What a mere glance lacks is not worth a line, so the remarks are taken before those. */
void tr_explain(struct paired *paired, size_t most, struct comparison *comparison)
{
    struct explaining explaining = {.paired = paired};
    size_t *owners = tr_alloc(comparison->change_count, sizeof *owners);
    struct case_rows *all = find_rows(paired, comparison, owners);
    const struct change **ranked = tr_comparison_ranked(comparison);
    bool *taken = tr_alloc(paired->case_count, sizeof *taken);

    for (size_t i = 0, done = 0; i < comparison->change_count && done < most && !tr_interrupted();
         i++) {
        size_t owner = owners[ranked[i] - comparison->changes];
        struct change *time = moved_row(&all[owner], follows_time);
        struct change *count = moved_row(&all[owner], counts_instructions);

        if (!tr_has_moved(ranked[i]) || taken[owner] || (!time && !count))
            continue;
        taken[owner] = true;
        done++;
        if (time)
            explain_time(&explaining, &all[owner], time);
        if (count)
            explain_instructions(&explaining, all[owner].the_case, count);
        tell(paired, &all[owner]);
    }
    tr_strings_merge(&comparison->notes, &explaining.binaries.remarks);
    for (size_t i = 0; most && i < paired->case_count && !tr_interrupted(); i++)
        glance(&explaining, &all[i]);
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].same_code && tr_has_moved(&comparison->changes[i]))
            tr_remark(&comparison->changes[i],
                      "it ran the same code on both sides, so look to its data, its inputs or the "
                      "layout");
    tr_binaries_free(&explaining.binaries);
    free(taken);
    free(ranked);
    free(all);
    free(owners);
}
