/* Filters and shards. */
#include "runner/select.h"

#include "base/glob.h"
#include "base/memory.h"

#include <inttypes.h>

static bool any_matches(const struct strings *globs, const char *name)
{
    for (size_t i = 0; i < globs->count; i++)
        if (tr_glob_matches(globs->items[i], name))
            return true;
    return false;
}

void tr_quote_filters(struct run_options *options, const struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++) {
        for (size_t j = 0; j < options->filters.count; j++)
            tr_glob_quote_name(&options->filters.items[j], results->cases[i].name);
        for (size_t j = 0; j < options->excludes.count; j++)
            tr_glob_quote_name(&options->excludes.items[j], results->cases[i].name);
    }
}

bool tr_is_selected(const struct run_options *options, const char *name, const struct strings *tags)
{
    bool tagged = options->tags.count == 0;

    for (size_t i = 0; i < options->tags.count; i++)
        tagged |= tr_strings_has(tags, options->tags.items[i]);
    return tagged && (!options->filters.count || any_matches(&options->filters, name)) &&
           !any_matches(&options->excludes, name);
}

static void bring_baselines(struct case_state *const *cases, size_t count, bool *chosen)
{
    TR_AUTO(index) wanted = {0};

    for (size_t i = 0; i < count; i++)
        if (chosen[i] && cases[i]->result->baseline)
            tr_index_add(&wanted, cases[i]->result->baseline, i);
    for (size_t i = 0; i < count; i++)
        chosen[i] |= tr_index_find(&wanted, cases[i]->result->name) != TR_ABSENT;
}

/* Cases that are set against each other must share a machine: variants with their baseline, and
 * the cases along an axis of threads or of sizes to fit. They get one key. */
static char *bundle_key(const struct case_state *the_case)
{
    const struct case_state *baseline =
        tr_program_find(the_case->program, the_case->result->baseline);
    const struct case_state *head = baseline ? baseline : the_case;

    return tr_case_pattern(head, head->declared.fit_axis, head->declared.thread_axis);
}

/* Each bundle, in the suite's order, goes to the shard that has the fewest cases so far. */
static void keep_shard(struct shard_choice choice, struct case_state *const *cases, size_t count,
                       bool *chosen)
{
    TR_AUTO(index) firsts = {0};
    TR_AUTOFREE size_t *first = tr_alloc(count, sizeof *first);
    TR_AUTOFREE size_t *sizes = tr_alloc(count, sizeof *sizes);
    TR_AUTOFREE size_t *loads = tr_alloc((size_t)choice.count, sizeof *loads);

    for (size_t i = 0; i < count; i++) {
        if (!chosen[i])
            continue;

        TR_AUTOFREE char *key = bundle_key(cases[i]);

        first[i] = tr_index_add(&firsts, key, i);
        first[i] = first[i] == TR_ABSENT ? i : first[i];
        sizes[first[i]]++;
    }
    for (size_t i = 0; i < count; i++) {
        size_t lightest = 0;

        for (size_t shard = 1; sizes[i] && shard < choice.count; shard++)
            lightest = loads[shard] < loads[lightest] ? shard : lightest;
        loads[lightest] += sizes[i];
        if (chosen[i])
            chosen[i] = sizes[i] ? lightest + 1 == choice.index : chosen[first[i]];
    }
}

size_t tr_select(const struct run_options *options, struct case_state *const *cases, size_t count,
                 bool baselines, bool *chosen, struct shard *shard)
{
    uint64_t digest = TR_HASH_START;
    size_t total = 0;

    for (size_t i = 0; i < count; i++)
        chosen[i] = tr_is_selected(options, tr_case_name(cases[i]), &cases[i]->result->tags);
    if (baselines)
        bring_baselines(cases, count, chosen);
    for (size_t i = 0; i < count; i++) {
        const char *name = tr_case_name(cases[i]);

        digest = chosen[i] ? tr_hash_text(digest, name) : digest;
        total += chosen[i];
    }
    if (options->shard.count) {
        *shard = (struct shard){(size_t)options->shard.index, (size_t)options->shard.count,
                                tr_format("%016" PRIx64, digest)};
        keep_shard(options->shard, cases, count, chosen);
    }
    return total;
}

size_t tr_program_choose(struct program *program)
{
    size_t count = program->results.case_count;
    TR_AUTOFREE struct case_state **cases = tr_alloc(count, sizeof(struct case_state *));
    TR_AUTOFREE bool *chosen = tr_alloc(count, sizeof *chosen);

    for (size_t i = 0; i < count; i++)
        cases[i] = &program->cases[i];

    size_t matches =
        tr_select(program->options, cases, count, true, chosen, &program->results.shard);

    tr_program_keep(program, chosen);
    return matches;
}
