/* Gets the programs and the cases of a paired comparison ready. */
#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/commands.h"
#include "runner/count.h"
#include "runner/select.h"
#include "tool/compare/identical.h"
#include "tool/compare/interim.h"
#include "tool/compare/libraries.h"
#include "tool/compare/paired_case.h"

#include <math.h>
#include <string.h>

/* A metric that gates brings its instrument. */
static void imply_instruments(const struct rules *rules, struct strings *instruments)
{
    TR_AUTO(strings) metrics = {0};

    tr_rules_metrics(rules, NULL, &metrics);
    for (size_t i = 0; i < metrics.count; i++) {
        char *id = metrics.items[i];

        id[strcspn(id, ".")] = '\0';
        if (!tr_same(id, "user"))
            tr_strings_add_once(instruments, id);
    }
}

static bool listed_nothing(const struct program *program)
{
    const struct connection *supervisor = &program->supervisor;

    return !program->results.case_count && supervisor->greeted && !*supervisor->error.text &&
           !tr_interrupted();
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
                                .harness = side->harness,
                                .doubtful = side->doubtful,
                                .library_path = tr_library_path(side),
                                .linker = side->linker};
    if (side->executables->count == 0)
        program->results.context = json_object();
    else
        fault = tr_program_survey(program, side->label, error);
    if (fault && side->if_empty && listed_nothing(program)) {
        side->if_empty("%s: %s has no cases, so it is left out", side->label, side->name);
        fault = NO_FAULT;
    }
    if (fault && side->explain)
        side->explain(side->owner, error);
    if (fault && side->if_empty && !tr_interrupted())
        tr_error_set(error,
                     "%s\n  the executable is %s; to leave it out, name the others with --bench",
                     error->text, side->name);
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
    pair->identical = !pair->given[1].harness && tr_builds_are_identical(pair);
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

/* The case of that name on one side, if exactly one program has it, and that program's builds are
 * not identical. Otherwise NULL. */
static struct case_state *only_case(const struct paired *paired, size_t side, const char *name)
{
    struct case_state *only = NULL;

    for (size_t i = 0; i < paired->program_count; i++) {
        struct case_state *found = tr_program_find(&paired->programs[i].sides[side], name);

        if (found && (only || paired->programs[i].identical))
            return NULL;
        only = found ? found : only;
    }
    return only;
}

/* A case that has moved from one executable to another is still the same case. */
static struct case_state *counterpart(const struct paired *paired, const struct program_pair *pair,
                                      size_t side, const char *name)
{
    struct case_state *own = tr_program_find(&pair->sides[side], name);

    return own || !only_case(paired, !side, name) ? own : only_case(paired, side, name);
}

static bool has_namesake(const struct paired *paired, size_t own, const char *name)
{
    for (size_t i = 0; i < paired->program_count; i++)
        if (i != own && (tr_program_find(&paired->programs[i].sides[0], name) ||
                         tr_program_find(&paired->programs[i].sides[1], name)))
            return !only_case(paired, 0, name) || !only_case(paired, 1, name);
    return false;
}

static void settle_names(struct paired *paired, size_t own, struct program *program)
{
    const char *executable = paired->programs[own].given[1].name;

    for (size_t i = 0; i < program->results.case_count; i++) {
        const char *name = program->results.cases[i].name;

        if (executable)
            tr_case_qualify(&program->cases[i], executable, has_namesake(paired, own, name));
        tr_rules_quote_name(paired->rules, name);
        if (paired->old_rules)
            tr_rules_quote_name(paired->old_rules, name);
    }
}

/* The comparison may take a side's context from any program, so a program that is absent on that
 * side copies the context of one that is there. */
static void lend_context(struct paired *paired, size_t side)
{
    json_t *context = NULL;

    for (size_t i = 0; !context && i < paired->program_count; i++)
        if (paired->programs[i].sides[side].results.case_count)
            context = paired->programs[i].sides[side].results.context;
    for (size_t i = 0; context && i < paired->program_count; i++)
        if (!paired->programs[i].sides[side].results.case_count)
            json_object_update(paired->programs[i].sides[side].results.context, context);
}

/* A command's first runs tell how long the rest will take. Turns compare only the time, so the
 * sides run apart if the time doesn't gate. */
static void try_command(struct paired *paired, struct paired_case *the_case)
{
    const struct strings *gating = &paired->rules->metrics;
    double start = tr_now(paired->options);

    tr_try_commands(the_case->sides, 2, true);
    paired->spent += tr_now(paired->options) - start;
    for (size_t i = 0; i < 2; i++) {
        the_case->last_cost += tr_batch_seconds(the_case->sides[i]);
        if (gating->count && !tr_strings_has(gating, "wall.time"))
            tr_replace(&the_case->sides[i]->apart, "its time doesn't gate");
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
    lend_context(paired, 0);
    lend_context(paired, 1);
    if (!tr_paired_choose(paired))
        return TR_FAULT(WORK_FAULT, error,
                        "no case matches\n  a benchmark's --list shows their names");
    for (size_t i = 0; i < paired->case_count; i++)
        if (paired->cases[i].latest->declared.command && paired->cases[i].sides[0])
            try_command(paired, &paired->cases[i]);
    tr_paired_fit(paired, options);
    return NO_FAULT;
}

/* The new side's cases in their order, then the removed ones. A tag on either side counts. */
static void match(const struct paired *paired, struct program_pair *pair,
                  struct paired_case **cases, size_t *count)
{
    struct program *before = &pair->sides[0], *after = &pair->sides[1];

    for (size_t i = 0; i < after->results.case_count; i++) {
        struct case_state *old = counterpart(paired, pair, 0, after->results.cases[i].name);

        *TR_PUSH(*cases, *count) = (struct paired_case){
            .programs = pair, .sides = {old, &after->cases[i]}, .latest = &after->cases[i]};
        if (old)
            tr_strings_merge(&after->results.cases[i].tags, &old->result->tags);
    }
    for (size_t i = 0; i < before->results.case_count; i++)
        if (!counterpart(paired, pair, 1, before->results.cases[i].name))
            *TR_PUSH(*cases, *count) = (struct paired_case){
                .programs = pair, .sides = {&before->cases[i]}, .latest = &before->cases[i]};
}

size_t tr_paired_choose(struct paired *paired)
{
    const struct run_options *options = paired->options;
    TR_AUTOFREE struct paired_case *all = NULL;
    size_t count = 0, intervals = 0;

    for (size_t i = 0; i < paired->program_count; i++)
        match(paired, &paired->programs[i], &all, &count);

    TR_AUTOFREE struct case_state **latest = tr_alloc(count, sizeof(struct case_state *));
    TR_AUTOFREE bool *chosen = tr_alloc(count, sizeof *chosen);

    for (size_t i = 0; i < count; i++)
        latest[i] = all[i].latest;

    size_t total = tr_select(options, latest, count, false, chosen, &paired->shard);

    for (size_t i = 0; i < count; i++) {
        struct case_sides sides = tr_sides_of(&all[i]);

        sides.counted = tr_counting_instrument(latest[i]->program, "callgrind");
        all[i].share = options->processes ? 1 - 2 * TR_LONG_RUN_SHARE : TR_LAST_SHARE;
        all[i].intervals = tr_count_intervals(paired->rules, &sides);
        /* Cases of other shards count too, since the whole suite shares one error rate. */
        if (tr_is_selected(options, sides.name, &latest[i]->result->tags))
            intervals += all[i].intervals;
        if (all[i].sides[0])
            all[i].sides[0]->forgiven = true;
        if (chosen[i])
            *TR_PUSH(paired->cases, paired->case_count) = all[i];
    }
    paired->in_common = intervals > 0;
    paired->alpha = TR_SUITE_ALPHA / fmax((double)intervals, 1);
    return total;
}

void tr_paired_free(struct paired *paired)
{
    for (size_t i = 0; i < paired->case_count; i++)
        free(paired->cases[i].output_change);
    free(paired->cases);
    free(paired->shard.suite);
    /* In reverse order, so that each program's instruments restore the settings that they found. */
    for (size_t i = 2 * paired->program_count; i-- > 0;) {
        tr_program_free(&paired->programs[i / 2].sides[i % 2]);
        tr_strings_free(&paired->programs[i / 2].built[i % 2]);
    }
    free(paired->programs);
}
