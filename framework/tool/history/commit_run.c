/* Surveys a commit's executables, runs the chosen cases of each, and joins their results. */
#include "tool/history/commit_run.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "runner/assess.h"
#include "runner/schedule.h"
#include "runner/select.h"
#include "runner/unavailable.h"
#include "tool/compare/libraries.h"
#include "tool/history/commits.h"

#include <string.h>

struct executables {
    struct side_program *given;
    struct program *programs;
    size_t count;
};

static void settle_names(const struct executables *all, size_t own)
{
    struct program *program = &all->programs[own];

    for (size_t i = 0; i < program->results.case_count; i++) {
        bool namesake = false;

        for (size_t other = 0; other < all->count; other++)
            namesake |= other != own &&
                        tr_program_find(&all->programs[other], program->results.cases[i].name);
        tr_case_qualify(&program->cases[i], all->given[own].name, namesake);
    }
}

static void move_results(struct program *program, struct results *to)
{
    struct results *from = &program->results;

    for (size_t i = 0; i < from->case_count; i++) {
        const struct case_state *the_case = &program->cases[i];
        const struct case_state *baseline = tr_program_find(program, the_case->result->baseline);
        struct result *result = TR_PUSH(to->cases, to->case_count);

        *result = from->cases[i];
        from->cases[i] = (struct result){0};
        if (the_case->long_name)
            tr_replace(&result->name, the_case->long_name);
        if (baseline && baseline->long_name)
            tr_replace(&result->baseline, baseline->long_name);
    }
    for (size_t i = 0; i < from->fit_count; i++) {
        *TR_PUSH(to->fits, to->fit_count) = from->fits[i];
        from->fits[i] = (struct fit){0};
    }
    for (size_t i = 0; !to->context && i < from->instrument_count; i++)
        tr_results_add_instrument(to, from->instruments[i].id, from->instruments[i].reason);
    to->context = to->context ? to->context : json_incref(from->context);
}

static void measure(struct commit_run *run, struct program *program,
                    const struct side_program *given)
{
    struct error error;

    tr_run_suite(program);
    tr_assess_all(program);
    tr_find_remarks(program, &run->remarks);
    tr_find_unavailable(program, &run->results.missing);
    if (!tr_loads_its_own(program, given, &error))
        tr_strings_add_once(&run->results.missing, error.text);
    for (size_t i = 0; i < program->results.case_count; i++)
        run->disturbed += tr_is_disturbed(&program->cases[i]);
    move_results(program, &run->results);
}

static enum fault measure_all(struct commit_run *run, const struct executables *all,
                              struct error *error)
{
    for (size_t i = 0; i < all->count; i++)
        settle_names(all, i);
    for (size_t i = 0; i < all->count; i++)
        if (tr_program_choose(&all->programs[i]))
            measure(run, &all->programs[i], &all->given[i]);
    run->results.complete = !tr_interrupted();
    if (!run->results.case_count)
        return TR_FAULT(WORK_FAULT, error,
                        "%s: no case matches\n  a benchmark's --list shows their names",
                        all->given[0].label);
    return NO_FAULT;
}

enum fault tr_commit_run(struct commit_run *run, const struct built_side *side,
                         const struct strings *arguments, struct run_options *options,
                         struct error *error)
{
    size_t count = tr_side_program_count(side);
    struct executables all = {tr_alloc(count, sizeof *all.given),
                              tr_alloc(count, sizeof *all.programs), 0};
    enum fault fault = NO_FAULT;

    for (; !fault && all.count < count; all.count++) {
        all.given[all.count] = tr_side_program(side, all.count);
        fault = tr_side_open(&all.programs[all.count], &all.given[all.count], arguments, options,
                             error);
        tr_quote_filters(options, &all.programs[all.count].results);
    }
    fault = fault ? fault : measure_all(run, &all, error);
    if (!fault) {
        size_t layouts = all.given[0].executables->count;

        tr_put_commit_facts(side->repository, side->commit, run->results.context);
        tr_json_put_count(run->results.context, "layouts", layouts > 1 ? layouts : 0);
    }
    /* In reverse, so that each restores the state that it found. */
    while (all.count > 0)
        tr_program_free(&all.programs[--all.count]);
    free(all.programs);
    free(all.given);
    return fault;
}

void tr_commit_run_free(struct commit_run *run)
{
    tr_results_free(&run->results);
    tr_strings_free(&run->remarks);
}

/* A file with all the benchmarks and nothing else needs no line to say so. */
static const char whole_suite[] = "all benchmarks";

static bool has_commands(const char *selection)
{
    return selection && strstr(selection, "--command=");
}

static struct strings selections_of(const struct results *results)
{
    const char *text = tr_json_text(results->context, "selection");
    struct strings lines = {0};

    tr_strings_split(&lines, text ? text : whole_suite, "\n");
    return lines;
}

bool tr_has_selection(const struct results *results, const char *selection)
{
    TR_AUTO(strings) own = selections_of(results);

    return (selection && tr_strings_has(&own, selection)) ||
           (!has_commands(selection) && tr_strings_has(&own, whole_suite));
}

/* A command that is `replaced` may have had other flags. */
static void put_selections(struct results *results, const char *selection,
                           const struct results *earlier, bool replaced)
{
    TR_AUTO(strings) others = earlier ? selections_of(earlier) : (struct strings){0};
    struct text lines = {0};

    for (size_t i = 0; i < others.count; i++)
        if (has_commands(others.items[i]) ? !(replaced && has_commands(selection)) : !!selection)
            tr_text_addf(&lines, "%s\n", others.items[i]);
    if (selection || lines.length)
        tr_text_add(&lines, selection ? selection : whole_suite);
    tr_context_put(results->context, "selection", tr_text_take(&lines));
}

/* A file has one context, which must be true of all its cases. */
static bool may_join(const struct results *results, const struct results *earlier,
                     struct error *error)
{
    for (const char *const *key = TR_WORDS("cpu", "compiler", "libc", "build_type"); *key; key++) {
        const char *then = tr_json_text(earlier->context, *key);
        const char *now = tr_json_text(results->context, *key);

        if (then && now && !tr_same(then, now))
            return TR_FAIL(error, "its other cases had the %s '%s', and these have '%s'", *key,
                           then, now);
    }
    return true;
}

bool tr_add_selection(struct results *results, const char *selection, struct results *earlier,
                      bool outdated, struct error *error)
{
    TR_AUTO(index) cases = {0}, fits = {0};
    size_t own = results->case_count;
    bool replaced = false;

    for (size_t i = 0; i < results->case_count; i++)
        tr_index_add(&cases, results->cases[i].name, i);
    for (size_t i = 0; i < results->fit_count; i++)
        tr_index_add(&fits, results->fits[i].name, i);
    for (size_t i = 0; earlier && i < earlier->case_count; i++) {
        if (tr_index_find(&cases, earlier->cases[i].name) == TR_ABSENT) {
            *TR_PUSH(results->cases, results->case_count) = earlier->cases[i];
            earlier->cases[i] = (struct result){0};
        } else {
            replaced = true;
        }
    }
    put_selections(results, selection, outdated ? NULL : earlier, replaced);
    for (size_t i = 0; earlier && i < earlier->fit_count; i++) {
        if (tr_index_find(&fits, earlier->fits[i].name) == TR_ABSENT) {
            *TR_PUSH(results->fits, results->fit_count) = earlier->fits[i];
            earlier->fits[i] = (struct fit){0};
        }
    }
    return results->case_count == own || may_join(results, earlier, error);
}
