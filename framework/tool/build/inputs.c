/* Gathers a build's inputs from the stand-in compilers' records, the linker and CMake. The list has
 * two words for each: its path, and the digest of its contents. */
#include "tool/build/inputs.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "tool/build/cmake.h"
#include "tool/build/link.h"
#include "tool/build/products.h"
#include "tool/build/tree.h"

#include <inttypes.h>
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

static void offer_rule(struct input_search *search, const char *folder, const char *rule)
{
    struct text word = {0};

    for (const char *at = rule; *at; at++) {
        bool escape =
            (at[0] == '\\' && at[1] && strchr(" \t#:", at[1])) || tr_starts_with(at, "$$");

        if (escape || !strchr(" \n", *at)) {
            at += escape;
            tr_text_add_bytes(&word, at, 1);
        } else if (word.length) {
            offer(search, folder, word.data);
            tr_text_free(&word);
        }
    }
    tr_text_free(&word);
}

/* Files that only the command names: assembly, profiles, version scripts and the like. */
static void offer_arguments(struct input_search *search, const struct strings *record)
{
    struct strings pieces = {0};

    for (size_t i = 1; i + 1 < record->count; i++)
        if (!tr_same(record->items[i], "-Xlinker"))
            tr_strings_split(&pieces, record->items[i], record->items[i][0] == '-' ? ",=" : "");
    for (size_t i = 1; i < pieces.count; i++)
        if (!tr_is_among(pieces.items[i - 1], TR_WORDS("-o", "-MF", "-MT", "-MQ", "-Map", "-map")))
            offer(search, record->items[0], pieces.items[i]);
    tr_strings_free(&pieces);
}

static void gather_compiled(struct input_search *search)
{
    char *reads = tr_path(search->site->folder, "reads");
    struct strings names = {0};

    tr_list_folder(reads, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *path = tr_path(reads, names.items[i]);
        struct strings record = {0};

        tr_read_words(path, &record);
        if (record.count > 1) {
            offer_arguments(search, &record);
            offer_rule(search, record.items[0], record.items[record.count - 1]);
        }
        tr_strings_free(&record);
        free(path);
    }
    tr_remove_tree(reads);
    tr_strings_free(&names);
    free(reads);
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

    bool ok = tr_child_run(
        &(struct command){TR_WORDS_OF(words), link->folder, TR_WORDS(TR_UNRECORDED), NULL}, &out);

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
static bool gather_linked(struct input_search *search)
{
    char *records = tr_path(search->site->folder, "links");
    struct links links = {0};
    bool seen = false, repeated = true;

    tr_links_read_all(records, &links);
    for (size_t i = 0; i < links.count; i++) {
        bool is_benchmark = tr_is_benchmark(links.items[i].output);

        seen = seen || is_benchmark;
        if (is_benchmark || links.items[i].shared)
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
    for (size_t i = 0; i < paths.count; i++)
        offer(search, search->site->project, paths.items[i]);
    tr_strings_free(&paths);
}

static char *digest_of(const char *path)
{
    return tr_format("%" PRIx64, tr_hash_file(TR_HASH_START, path));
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

    gather_compiled(&search);
    gather_configured(&search);
    *sure = gather_linked(&search);
    if (paths->count)
        qsort(paths->items, paths->count, sizeof *paths->items, by_path);
    for (size_t i = 0; i < paths->count; i++) {
        char *digest = digest_of(paths->items[i]);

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
        char *digest = digest_of(words.items[i]);

        tr_strings_add(&inputs.paths, words.items[i]);
        inputs.digest = tr_hash(inputs.digest, digest, strlen(digest) + 1);
        if (!inputs.changed && !tr_same(digest, words.items[i + 1]))
            inputs.changed = inputs.paths.items[inputs.paths.count - 1];
        free(digest);
    }
    tr_strings_free(&words);
    free(list);
    return inputs;
}
