/* Gets the programs and the cases of a paired comparison ready. */
#include "base/memory.h"
#include "runner/count.h"
#include "runner/select.h"
#include "tool/compare/identical.h"
#include "tool/compare/libraries.h"
#include "tool/compare/looks.h"
#include "tool/compare/paired_case.h"

#include <math.h>
#include <string.h>

/* A metric that gates brings its instrument. */
static void imply_instruments(const struct rules *rules, struct strings *instruments)
{
    struct strings metrics = {0};

    tr_rules_metrics(rules, NULL, &metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        char *id = metrics.items[i];

        id[strcspn(id, ".")] = '\0';
        if (!tr_same(id, "user") && !tr_same(id, "manual"))
            tr_strings_add_once(instruments, id);
    }
    tr_strings_free(&metrics);
}

enum fault tr_side_open(struct program *program, const struct side_program *side,
                        const struct strings *arguments, const struct run_options *options,
                        struct error *error)
{
    enum fault fault = NO_FAULT;

    *program = (struct program){side->executables,
                                arguments,
                                side->folder,
                                options,
                                .doubtful = side->doubtful,
                                .library_path = tr_library_path(side),
                                .linker = side->linker};
    if (side->executables->count == 0)
        program->results.context = json_object();
    else
        fault = tr_program_survey(program, side->label, error);
    if (fault && side->explain)
        side->explain(side->owner, error);
    tr_context_put_commit(program->results.context, side->commit, side->dirty);
    if (side->facts)
        json_object_update(program->results.context, side->facts);
    return fault ? fault : tr_loads_its_own(program, side, error) ? NO_FAULT : WORK_FAULT;
}

/* Until the builds are known to differ, a side runs as it was built. */
static enum fault open_as_built(struct program_pair *pair, size_t at,
                                const struct strings *arguments, const struct run_options *options,
                                struct error *error)
{
    struct side_program side = pair->given[at];

    if (side.built) {
        tr_strings_add(&pair->built[at], side.built);
        side.executables = &pair->built[at];
        side.linker = (struct linker){0};
    }
    return tr_side_open(&pair->sides[at], &side, arguments, options, error);
}

/* Identical builds have the same layout, and so no luck to average away. */
static void choose_executables(struct program_pair *pair)
{
    pair->identical = tr_builds_are_identical(pair);
    pair->files_compared =
        pair->sides[0].identity.loaded.count + pair->sides[1].identity.loaded.count;
    for (size_t i = 0; i < 2 && !pair->identical; i++) {
        if (!pair->given[i].built)
            continue;
        pair->sides[i].executables = pair->given[i].executables;
        pair->sides[i].linker = pair->given[i].linker;
        tr_identity_begin(&pair->sides[i]);
    }
}

static bool is_elsewhere(const struct paired *paired, size_t own, const char *name)
{
    for (size_t i = 0; i < paired->program_count; i++)
        if (i != own && (tr_program_find(&paired->programs[i].sides[0], name) ||
                         tr_program_find(&paired->programs[i].sides[1], name)))
            return true;
    return false;
}

static void settle_names(struct paired *paired, size_t own, struct program *program)
{
    for (size_t i = 0; i < program->results.case_count; i++) {
        const char *name = program->results.cases[i].name;

        if (is_elsewhere(paired, own, name))
            program->cases[i].long_name =
                tr_format("%s/bench=%s", name, paired->programs[own].given[1].name);
        tr_rules_quote_name(paired->rules, name);
        if (paired->old_rules)
            tr_rules_quote_name(paired->old_rules, name);
    }
}

enum fault tr_paired_open(struct paired *paired, struct side_program (*sides)[2], size_t count,
                          const struct strings *arguments, struct run_options *options,
                          struct error *error)
{
    imply_instruments(paired->rules, &options->instruments);
    paired->options = options;
    paired->programs = tr_alloc(count, sizeof *paired->programs);
    for (size_t i = 0; i < 2 * count; i++) {
        struct program_pair *pair = &paired->programs[i / 2];

        paired->program_count = i / 2 + 1;
        pair->given[i % 2] = sides[i / 2][i % 2];

        enum fault fault = open_as_built(pair, i % 2, arguments, options, error);

        if (fault)
            return fault;
        tr_quote_filters(options, &pair->sides[i % 2].results);
        if (i % 2)
            choose_executables(pair);
    }
    for (size_t i = 0; i < 2 * count; i++)
        settle_names(paired, i / 2, &paired->programs[i / 2].sides[i % 2]);
    return tr_paired_choose(paired)
               ? NO_FAULT
               : TR_FAULT(WORK_FAULT, error,
                          "no case matches\n  a benchmark's --list shows their names");
}

/* The new side's cases in their order, then the removed ones. A tag on either side counts. */
static void match(struct program_pair *pair, struct paired_case **cases, size_t *count)
{
    struct program *before = &pair->sides[0], *after = &pair->sides[1];

    for (size_t i = 0; i < after->results.case_count; i++) {
        struct case_state *old = tr_program_find(before, after->results.cases[i].name);

        *TR_PUSH(*cases, *count) = (struct paired_case){
            .programs = pair, .sides = {old, &after->cases[i]}, .latest = &after->cases[i]};
        if (old)
            tr_strings_merge(&after->results.cases[i].tags, &old->result->tags);
    }
    for (size_t i = 0; i < before->results.case_count; i++)
        if (!tr_program_find(after, before->results.cases[i].name))
            *TR_PUSH(*cases, *count) = (struct paired_case){
                .programs = pair, .sides = {&before->cases[i]}, .latest = &before->cases[i]};
}

size_t tr_paired_choose(struct paired *paired)
{
    const struct run_options *options = paired->options;
    struct paired_case *all = NULL;
    size_t count = 0, intervals = 0;

    for (size_t i = 0; i < paired->program_count; i++)
        match(&paired->programs[i], &all, &count);

    struct case_state **latest = tr_alloc(count, sizeof(struct case_state *));
    bool *chosen = tr_alloc(count, sizeof *chosen);

    for (size_t i = 0; i < count; i++)
        latest[i] = all[i].latest;

    size_t total = tr_select(options, latest, count, false, chosen, &paired->shard);

    for (size_t i = 0; i < count; i++) {
        struct case_sides sides = tr_sides_of(&all[i]);

        sides.counted = tr_counting_instrument(latest[i]->program, "callgrind");
        all[i].share = options->processes ? 1 : TR_LAST_LOOK_SHARE;
        /* In whichever shard it falls. */
        if (tr_is_selected(options, sides.name, &latest[i]->result->tags))
            intervals += tr_count_intervals(paired->rules, &sides);
        if (chosen[i])
            *TR_PUSH(paired->cases, paired->case_count) = all[i];
    }
    paired->in_common = intervals > 0;
    paired->alpha = TR_SUITE_ALPHA / fmax((double)intervals, 1);
    free(chosen);
    free(latest);
    free(all);
    return total;
}

void tr_paired_free(struct paired *paired)
{
    for (size_t i = 0; i < paired->case_count; i++)
        free(paired->cases[i].output_change);
    free(paired->cases);
    free(paired->shard.suite);
    /* In reverse, so that each restores the state that it found. */
    for (size_t i = 2 * paired->program_count; i-- > 0;) {
        tr_program_free(&paired->programs[i / 2].sides[i % 2]);
        tr_strings_free(&paired->programs[i / 2].built[i % 2]);
    }
    free(paired->programs);
}
