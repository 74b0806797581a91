/* Finds the JSON in a file, among whatever was logged around it, and picks its reader. */
#include "tool/read/document.h"

#include "base/memory.h"
#include "os/input.h"
#include "results/write.h"
#include "tool/read/reader.h"
#include "tool/read/repair.h"

#include <string.h>

enum format { FOREIGN, RESULTS, COMPARISON, GBENCH };

/* An object in the file, whole or broken. */
struct found {
    const char *start; /* NULL if there is none */
    struct loaded loaded;
    enum format format;
};

static bool mentions(const struct found *found, const char *text)
{
    return memmem(found->start, (size_t)(found->loaded.stop - found->start), text, strlen(text));
}

/* A broken object is known by what it said before its fault. */
static enum format format_of(const struct found *found)
{
    const json_t *tree = found->loaded.tree;
    const char *name = tr_json_text(tree, "format");

    if (tree ? tr_same(name, "tare-results") : mentions(found, "\"tare-results\""))
        return RESULTS;
    if (tree ? tr_same(name, "tare-comparison") : mentions(found, "\"tare-comparison\""))
        return COMPARISON;
    return (tree ? json_object_get(tree, "benchmarks") != NULL : mentions(found, "\"benchmarks\":"))
               ? GBENCH
               : FOREIGN;
}

static bool spans_lines(const char *start, const char *end)
{
    while (end > start && strchr(" \t\r\n", end[-1]))
        end--;
    return memchr(start, '\n', (size_t)(end - start));
}

/* A log line may hold JSON too, so a foreign object is passed over if it keeps to one line. If
 * nothing better follows, the longest of them is taken for what was meant. */
static struct found find(const char *at, const char *end)
{
    struct found best = {0};

    for (bool sure = false; !sure && (at = memchr(at, '{', (size_t)(end - at)));) {
        struct found next = {.start = at++};

        at += strspn(at, " \t\r\n");
        if (*at != '"' && at != end)
            continue;
        next.loaded = tr_load_repaired(next.start, end);
        next.format = format_of(&next);
        at = next.loaded.stop;
        sure = next.format != FOREIGN || spans_lines(next.start, at);

        bool better = sure || at - next.start > best.loaded.stop - best.start;

        json_decref(better ? best.loaded.tree : next.loaded.tree);
        best = better ? next : best;
    }
    return best;
}

static void fail_at(struct reader *in, const struct text *text, const char *place,
                    const char *cause)
{
    size_t line = 1, column = 1;

    for (const char *at = text->data; at < place; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    tr_error_set(in->error, "%s:%zu:%zu: %s", in->path, line, column, cause);
    in->failed = true;
}

#define WANTED                                                                                     \
    "\n  it should be what a tare benchmark writes with --json, or Google Benchmark with "         \
    "--benchmark_out"

/* Those whose files people bring by mistake; or NULL. */
static const char *other_tool(const json_t *file)
{
    const json_t *first = json_array_get(json_object_get(file, "results"), 0);

    return json_object_get(first, "command")
               ? "this is hyperfine's JSON, which tare doesn't read" WANTED
           : json_object_get(first, "median(elapsed)")
               ? "this is nanobench's JSON, which tare doesn't read" WANTED
               : NULL;
}

static void check_found(struct reader *in, const struct text *text, const struct found *found)
{
    const struct loaded *loaded = &found->loaded;

    if (!found->start)
        fail_at(in, text, text->data,
                strspn(text->data, " \t\r\n") == text->length
                    ? "the file is empty" WANTED
                    : "there is no JSON object with results" WANTED);
    else if (!loaded->tree && loaded->truncated)
        fail_at(in, text, text->data + text->length,
                "the file ends before its JSON does: it is truncated\n"
                "  check that the run finished and that the whole file was copied");
    else if (!loaded->tree)
        fail_at(in, text, loaded->stop,
                *loaded->stop ? loaded->error.text : "a zero byte is in the JSON");
    else if (found->format == FOREIGN && other_tool(loaded->tree))
        fail_at(in, text, found->start, other_tool(loaded->tree));
    else if (found->format == FOREIGN)
        fail_at(in, text, found->start,
                "this JSON has neither \"format\": \"tare-results\" nor \"benchmarks\"" WANTED);
}

/* Log lines may follow too. But to ignore more results, as `>>` leaves, would be a misreading. */
static void check_rest(struct reader *in, const struct text *text, const char *rest)
{
    struct found second = find(rest, text->data + text->length);

    rest += strspn(rest, " \t\r\n");
    if (*rest && strchr(",]}", *rest))
        fail_at(in, text, rest, "this follows the end of the JSON: its brackets don't match");
    else if (second.format != FOREIGN)
        fail_at(in, text, second.start,
                "a second set of results starts here\n  keep each in a file of its own");
    json_decref(second.loaded.tree);
}

static void check_version(struct reader *in, const json_t *file)
{
    double version = tr_json_number(file, "version");

    if (version > TR_FORMAT_VERSION)
        tr_read_fail(in,
                     "the format's version is %g, which is newer than the %d that tare %s reads\n"
                     "  upgrade tare",
                     version, TR_FORMAT_VERSION, TARE_VERSION);
    else if (version != TR_FORMAT_VERSION)
        tr_read_fail(in, "\"version\" must be the number %d", TR_FORMAT_VERSION);
}

bool tr_parse_document(const char *path, const struct text *text, struct document *document,
                       struct error *error)
{
    struct reader in = {.path = path, .error = error};
    struct found found = find(text->data, text->data + text->length);
    json_auto_t *file = found.loaded.tree;

    *document = (struct document){.is_comparison = found.format == COMPARISON};
    check_found(&in, text, &found);
    if (!in.failed)
        check_rest(&in, text, found.loaded.stop);
    if (found.format != GBENCH)
        check_version(&in, file);
    if (found.format == RESULTS)
        tr_read_results_json(&in, file, &document->results);
    else if (found.format == COMPARISON)
        tr_read_comparison_json(&in, file, &document->comparison);
    else
        tr_read_gbench_json(&in, file, &document->results);
    if (in.failed)
        tr_document_free(document);
    return !in.failed;
}

bool tr_read_document(const char *path, struct document *document, struct error *error)
{
    struct text text;

    *document = (struct document){0};
    tr_memory_is_for(path);

    bool ok = tr_read_text(path, TR_MAX_FILE_BYTES, &text, error) &&
              tr_parse_document(path, &text, document, error);

    tr_memory_is_for(NULL);
    tr_text_free(&text);
    return ok;
}

bool tr_read_results(const char *path, struct results *results, struct error *error)
{
    struct document document;
    bool ok = tr_read_document(path, &document, error);

    if (ok && document.is_comparison)
        ok = TR_FAIL(error,
                     "%s: this is a comparison, not the results of a run\n"
                     "  give the file that a benchmark wrote with --json",
                     path);
    *results = document.results;
    tr_comparison_free(&document.comparison);
    return ok;
}

void tr_document_free(struct document *document)
{
    tr_results_free(&document->results);
    tr_comparison_free(&document->comparison);
}
