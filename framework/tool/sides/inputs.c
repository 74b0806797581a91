/* Gathers a build's inputs from the stand-in compilers' records, the linker and CMake. The list has
 * two words for each: its path, and the digest of its contents. */
#include "tool/sides/inputs.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "tool/sides/cmake.h"
#include "tool/sides/link.h"
#include "tool/sides/products.h"
#include "tool/sides/tree.h"

#include <string.h>

struct input_search {
    const struct site *site;
    struct index seen;
    struct strings paths;
};

/* Any word may be offered. A path is kept as it was spelled, as a link on it may be moved. */
static void offer(struct input_search *search, const char *folder, const char *word)
{
    char *path = tr_path(folder, word), *real = NULL;

    if (tr_index_add(&search->seen, path, 0) == TR_ABSENT && !tr_below("/dev", path) &&
        tr_is_regular(path) && (real = realpath(path, NULL)) &&
        !tr_below(search->site->folder, real))
        tr_strings_add(&search->paths, path);
    free(real);
    free(path);
}

static void gather_compiled(struct input_search *search)
{
    struct calls calls = tr_calls_read(search->site->folder);

    for (size_t at = 0; at < calls.count; at++)
        for (size_t i = CALL_READS; i < calls.items[at].count; i++)
            offer(search, "", calls.items[at].items[i]);
    tr_calls_free(&calls);
}

/* A build that is brought up to date still depends on what its earlier runs read. */
static void gather_earlier(struct input_search *search, const char *list)
{
    struct strings words = {0};

    tr_read_words(list, &words);
    for (size_t i = 0; i < words.count; i += 2)
        offer(search, "", words.items[i]);
    tr_strings_free(&words);
}

/* Only the linker knows where it finds a library, and every linker tells with -t: a path on each
 * line, with an archive or its member in brackets. GNU ld names members if it is asked twice. */
static bool trace(struct input_search *search, const struct link *link)
{
    char *output = tr_path(search->site->folder, "traced");
    struct strings words = {0}, names = {0};
    struct text out = {0};

    tr_strings_add_all(&words, TR_WORDS_OF(link->words));
    tr_strings_add_all(&words, TR_WORDS("-Wl,-t,-t", "-o", output));

    bool ok = tr_child_run(&(struct command){TR_WORDS_OF(words), link->folder, NULL, NULL}, &out);

    tr_strings_split(&names, out.data, "\n");
    tr_strings_split(&names, out.data, "\n()");
    for (size_t i = 0; i < names.count; i++)
        offer(search, link->folder, names.items[i]);
    tr_remove_tree(output);
    tr_text_free(&out);
    tr_strings_free(&names);
    tr_strings_free(&words);
    free(output);
    return ok;
}

/* False if no benchmark's link was seen, or a link can't be repeated. */
static bool gather_linked(struct input_search *search, double started)
{
    char *records = tr_path(search->site->folder, "links");
    struct links links = {0};
    bool seen = false, repeated = true;

    tr_links_read_all(records, &links);
    for (size_t i = 0; i < links.count; i++) {
        bool is_benchmark = tr_is_benchmark(links.items[i].output);

        seen = seen || is_benchmark;
        if ((is_benchmark || links.items[i].shared) && links.items[i].began >= started)
            repeated = trace(search, &links.items[i]) && repeated;
    }
    tr_links_free(&links);
    free(records);
    return seen && repeated;
}

static void gather_configured(struct input_search *search)
{
    struct strings paths = {0};

    tr_cmake_inputs(search->site->output, &paths);
    tr_compilers_adopted(search->site->folder, &paths);
    for (size_t i = 0; i < paths.count; i++)
        offer(search, search->site->project, paths.items[i]);
    tr_strings_free(&paths);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool tr_inputs_record(const struct site *site, double started, bool *sure, struct error *error)
{
    struct input_search search = {.site = site};
    struct strings *paths = &search.paths, words = {0};
    char *list = tr_path(site->folder, "inputs");

    gather_earlier(&search, list);
    gather_compiled(&search);
    gather_configured(&search);
    *sure = gather_linked(&search, started);
    if (paths->count)
        qsort(paths->items, paths->count, sizeof *paths->items, by_path);
    for (size_t i = 0; i < paths->count; i++) {
        char *digest = tr_file_digest(paths->items[i]);

        tr_strings_add_all(&words, TR_WORDS(paths->items[i], digest));
        *sure = *sure && tr_changed_at(paths->items[i]) < started;
        free(digest);
    }

    bool ok = tr_write_words(list, &words, error);

    tr_strings_free(&words);
    tr_strings_free(paths);
    tr_index_free(&search.seen);
    free(list);
    return ok;
}

struct inputs tr_inputs_check(const char *folder)
{
    struct inputs inputs = {.digest = TR_HASH_START};
    char *list = tr_path(folder, "inputs");
    struct strings words = {0};

    tr_read_words(list, &words);
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        char *digest = tr_file_digest(words.items[i]);

        tr_strings_add(&inputs.paths, words.items[i]);
        inputs.digest = tr_hash_text(inputs.digest, digest);
        if (!inputs.changed && !tr_same(digest, words.items[i + 1]))
            inputs.changed = inputs.paths.items[inputs.paths.count - 1];
        free(digest);
    }
    tr_strings_free(&words);
    free(list);
    return inputs;
}
