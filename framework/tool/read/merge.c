/* Checks that shards belong together, and joins them in the order of their numbers. */
#include "tool/read/merge.h"

#include "base/index.h"
#include "base/memory.h"
#include "tool/compare/whole.h"

#include <math.h>
#include <string.h>

struct shard_file {
    struct document *document;
    const char *path;
    const struct shard *shard;
};

static json_t *new_context(const struct shard_file *part)
{
    const struct document *document = part->document;

    return document->is_comparison ? document->comparison.new_side.context
                                   : document->results.context;
}

static json_t *old_context(const struct shard_file *part)
{
    return part->document->comparison.old_side.context;
}

static bool differ(const char *a, const char *b)
{
    return a && b && !tr_same(a, b);
}

/* What sets two shards apart that must not, or NULL. */
static const char *mismatch(const struct shard_file *a, const struct shard_file *b)
{
    const struct document *x = a->document, *y = b->document;

    if (x->is_comparison != y->is_comparison)
        return "one is a run and the other a comparison";
    if (a->shard->count != b->shard->count)
        return "their suites were split into different numbers of shards";
    if (!tr_same(a->shard->suite, b->shard->suite))
        return "they were cut from different sets of cases";
    if (differ(tr_json_text(new_context(a), "commit"), tr_json_text(new_context(b), "commit")) ||
        differ(tr_json_text(old_context(a), "commit"), tr_json_text(old_context(b), "commit")))
        return "they measured different commits";
    if (x->results.dry_run != y->results.dry_run)
        return "only one is a dry run";
    if (!tr_same(x->results.source, y->results.source) ||
        !tr_same(x->comparison.method, y->comparison.method))
        return "they were measured in different ways";
    if (!tr_strings_same_set(&x->comparison.fail_on, &y->comparison.fail_on) ||
        !tr_strings_same_set(&x->comparison.allow, &y->comparison.allow))
        return "they were gated with different --fail-on or --allow lists";
    return NULL;
}

static int by_number(const void *first, const void *second)
{
    const struct shard_file *a = first, *b = second;

    if (a->shard->index != b->shard->index)
        return a->shard->index < b->shard->index ? -1 : 1;
    return (a->document > b->document) - (a->document < b->document);
}

static bool report_missing(const struct shard_file *parts, size_t count, struct error *error)
{
    size_t total = parts[0].shard->count, missing = total - count, named = 0;
    TR_AUTO(text) list = {0};

    for (size_t number = 1, at = 0; named < missing && named < 10; number++) {
        if (at < count && parts[at].shard->index == number)
            at++;
        else
            tr_text_addf(&list, "%s%zu", named++ ? ", " : "", number);
    }
    tr_error_set(error, "shard%s %s%s of %zu %s missing\n  give the file of every shard",
                 missing > 1 ? "s" : "", list.data, named < missing ? " and more" : "", total,
                 missing > 1 ? "are" : "is");
    return false;
}

/* Also sorts them. */
static bool check_parts(struct shard_file *parts, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (parts[i].document->is_comparison && tr_why_not_compared(&parts[i].document->comparison))
            return TR_FAIL(error, "%s: %s", parts[i].path,
                           tr_why_not_compared(&parts[i].document->comparison));
        if (!parts[i].shard->count)
            return TR_FAIL(error,
                           "%s: this is not a shard\n  merge takes files written with --shard I/N",
                           parts[i].path);

        /* A shard that names no commit agrees with any, so each is set against all before it. */
        for (size_t other = 0; other < i; other++) {
            const char *cause = mismatch(&parts[other], &parts[i]);

            if (cause)
                return TR_FAIL(error,
                               "%s and %s don't belong together: %s\n"
                               "  run every shard from the same build, with the same flags",
                               parts[other].path, parts[i].path, cause);
        }
    }
    qsort(parts, count, sizeof *parts, by_number);
    for (size_t i = 1; i < count; i++)
        if (parts[i].shard->index == parts[i - 1].shard->index)
            return TR_FAIL(error, "%s and %s are both shard %zu of %zu\n  give each shard once",
                           parts[i - 1].path, parts[i].path, parts[i].shard->index,
                           parts[i].shard->count);
    return count == parts[0].shard->count || report_missing(parts, count, error);
}

static bool check_cases(const struct shard_file *parts, size_t count, struct error *error)
{
    TR_AUTO(index) owners = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        const struct results *results = &parts[i].document->results;
        const struct comparison *comparison = &parts[i].document->comparison;

        for (size_t j = 0; ok && j < results->case_count + comparison->change_count; j++) {
            const char *name =
                results->case_count ? results->cases[j].name : comparison->changes[j].name;
            size_t owner = tr_index_add(&owners, name, i);

            if (owner != TR_ABSENT && owner != i)
                ok = TR_FAIL(error, "%s and %s both hold the case %s", parts[owner].path,
                             parts[i].path, name);
        }
    }
    return ok;
}

/* Texts that differ are all named, so that a mix of CPUs can't pass for one CPU. */
static void join_fact(json_t *joined, const char *key, const json_t *contexts)
{
    json_t *first = json_object_get(json_array_get(contexts, 0), key);
    const char *earliest = NULL;
    TR_AUTO(strings) texts = {0};
    bool shared = true, raised = false;

    for (size_t i = 0; i < json_array_size(contexts); i++) {
        json_t *value = json_object_get(json_array_get(contexts, i), key);
        const char *text = json_string_value(value);

        shared &= json_equal(first, value) != 0;
        raised |= json_is_true(value);
        tr_strings_add_once(&texts, text);
        if (text && (!earliest || strcmp(text, earliest) < 0))
            earliest = text;
    }
    if (shared || raised)
        tr_json_put(joined, key, shared ? json_incref(first) : json_true());
    else
        tr_context_put(joined, key,
                       tr_same(key, "date") ? tr_copy(earliest) : tr_strings_join(&texts, " | "));
}

static json_t *contexts_of(const struct shard_file *parts, size_t count,
                           json_t *(*context_of)(const struct shard_file *))
{
    json_t *contexts = json_array();

    for (size_t i = 0; i < count; i++)
        tr_json_put(contexts, NULL,
                    context_of(&parts[i]) ? json_incref(context_of(&parts[i])) : json_object());
    return contexts;
}

static json_t *join_contexts(const json_t *contexts)
{
    json_t *joined = json_object();
    json_auto_t *keys = json_object();

    for (size_t i = 0; i < json_array_size(contexts); i++)
        json_object_update(keys, json_array_get(contexts, i));
    for (void *at = json_object_iter(keys); at; at = json_object_iter_next(keys, at))
        join_fact(joined, json_object_iter_key(at), contexts);
    return joined;
}

/* An instrument counts as unavailable if any shard lacked it. */
static void add_instrument(struct results *merged, struct index *known,
                           const struct instrument_status *instrument, size_t shard)
{
    size_t at = tr_index_add(known, instrument->id, merged->instrument_count);

    if (at == TR_ABSENT) {
        at = merged->instrument_count;
        TR_PUSH(merged->instruments, merged->instrument_count)->id = tr_copy(instrument->id);
    }
    if (instrument->reason && !merged->instruments[at].reason)
        merged->instruments[at].reason = tr_format("in shard %zu: %s", shard, instrument->reason);
}

static void join_results(const struct shard_file *parts, size_t count, struct results *merged)
{
    TR_AUTO(index) instruments = {0};

    merged->complete = true;
    merged->dry_run = parts[0].document->results.dry_run;
    merged->source = tr_copy(parts[0].document->results.source);
    merged->shard_contexts = contexts_of(parts, count, new_context);
    merged->context = join_contexts(merged->shard_contexts);
    for (size_t i = 0; i < count; i++) {
        struct results *part = &parts[i].document->results;

        merged->complete &= part->complete;
        tr_strings_merge(&merged->missing, &part->missing);
        for (size_t j = 0; j < part->instrument_count; j++)
            add_instrument(merged, &instruments, &part->instruments[j], i + 1);
        for (size_t j = 0; j < part->case_count; j++) {
            part->cases[j].shard = i + 1;
            *TR_PUSH(merged->cases, merged->case_count) = part->cases[j];
        }
        for (size_t j = 0; j < part->fit_count; j++)
            *TR_PUSH(merged->fits, merged->fit_count) = part->fits[j];
        part->case_count = part->fit_count = 0;
    }
}

static void add_difference(struct comparison *merged, json_t *fact)
{
    for (size_t i = 0; i < json_array_size(merged->differences); i++)
        if (json_equal(json_array_get(merged->differences, i), fact))
            return;
    tr_comparison_add_difference(merged, tr_json_text(fact, "key"), tr_json_text(fact, "old"),
                                 tr_json_text(fact, "new"));
}

static void join_comparisons(const struct shard_file *parts, size_t count,
                             struct comparison *merged)
{
    const struct comparison *first = &parts[0].document->comparison;
    json_auto_t *old_contexts = contexts_of(parts, count, old_context);
    TR_AUTO(strings) wanted = {0};

    merged->complete = true;
    merged->confidence = NAN;
    merged->method = tr_copy(first->method);
    merged->old_side.label = tr_copy(first->old_side.label);
    merged->new_side.label = tr_copy(first->new_side.label);
    merged->old_side.context = join_contexts(old_contexts);
    merged->shard_contexts = contexts_of(parts, count, new_context);
    merged->new_side.context = join_contexts(merged->shard_contexts);
    tr_strings_add_all(&merged->fail_on, TR_WORDS_OF(first->fail_on));
    tr_strings_add_all(&merged->allow, TR_WORDS_OF(first->allow));
    merged->command = tr_copy(first->command);
    for (size_t i = 0; i < count; i++) {
        struct comparison *part = &parts[i].document->comparison;

        merged->complete &= part->complete;
        /* Each shard widens its intervals for the whole suite's cases, not just its own. */
        merged->confidence = fmin(merged->confidence, part->confidence);
        tr_strings_merge(&merged->missing, &part->missing);
        tr_strings_merge(&merged->warnings, &part->warnings);
        tr_strings_merge(&merged->notes, &part->notes);
        tr_strings_merge(&wanted, &part->wanted);
        for (size_t j = 0; j < json_array_size(part->differences); j++)
            add_difference(merged, json_array_get(part->differences, j));
        for (size_t j = 0; j < part->change_count; j++) {
            part->changes[j].shard = i + 1;
            *TR_PUSH(merged->changes, merged->change_count) = part->changes[j];
        }
        part->change_count = 0;
    }
    /* No shard can tell that the others lack a thing too. */
    tr_find_missing(merged, &wanted, NULL);
}

bool tr_merge(struct document *documents, char *const *paths, size_t count, struct document *merged,
              struct error *error)
{
    TR_AUTOFREE struct shard_file *parts = tr_alloc(count, sizeof *parts);

    for (size_t i = 0; i < count; i++) {
        struct document *document = &documents[i];

        parts[i] = (struct shard_file){document, paths[i],
                                       document->is_comparison ? &document->comparison.shard
                                                               : &document->results.shard};
    }

    bool ok = count ? check_parts(parts, count, error) && check_cases(parts, count, error)
                    : TR_FAIL(error, "there are no shards to merge");

    *merged = (struct document){.is_comparison = ok && documents[0].is_comparison};
    if (ok && merged->is_comparison)
        join_comparisons(parts, count, &merged->comparison);
    else if (ok)
        join_results(parts, count, &merged->results);
    return ok;
}
