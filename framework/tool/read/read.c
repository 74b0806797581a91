/* Finds the JSON in a file, among whatever was logged around it, and picks its reader. */
#include "base/memory.h"
#include "os/input.h"
#include "tool/read/bounds.h"
#include "tool/read/document.h"
#include "tool/read/fields.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum kind { FOREIGN, RESULTS, COMPARISON, GBENCH };

struct heading {
    const char *place; /* of the opening brace, or NULL if there is none */
    enum kind kind;
    double version;
};

/* Reads no more of the object than it takes to know it. Keys may come in any order. */
static struct heading identify(struct scanner *in, const char *place)
{
    struct heading heading = {place, FOREIGN, NAN};

    in->at = place;
    in->depth = 0;
    in->failed = false;
    in->lax = true;
    for (tr_scan_open(in, '{'); tr_scan_member(in);) {
        if (tr_same(in->key.data, "format") && *tr_scan_next(in) == '"') {
            const char *format = tr_scan_string(in);

            heading.kind = tr_same(format, "tare-results")      ? RESULTS
                           : tr_same(format, "tare-comparison") ? COMPARISON
                                                                : FOREIGN;
        } else if (tr_same(in->key.data, "version") && tr_scan_at_number(in)) {
            heading.version = tr_scan_number(in);
        } else if (tr_same(in->key.data, "benchmarks") && heading.kind == FOREIGN) {
            heading.kind = GBENCH;
        } else {
            tr_scan_skip(in);
        }
        if (heading.kind == GBENCH || (heading.kind != FOREIGN && !isnan(heading.version)))
            break;
    }
    return heading;
}

static bool spans_lines(const char *start, const char *end)
{
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return memchr(start, '\n', (size_t)(end - start));
}

/* A log line may hold JSON too, so an unknown or broken object is passed over if it keeps to one
 * line. If nothing better follows, the longest of them is taken for what was meant. */
static struct heading find(struct scanner *in)
{
    struct heading best = {NULL, FOREIGN, NAN};
    struct error *error = in->error;
    ptrdiff_t longest = 0;
    bool found = false;

    in->error = NULL; /* placing each error would make this quadratic */
    for (const char *brace; !found && (brace = memchr(in->at, '{', in->end - in->at));) {
        in->at = brace + 1;
        if (*tr_scan_next(in) != '"' && in->at != in->end)
            continue;

        struct heading heading = identify(in, brace);

        found = heading.kind != FOREIGN || spans_lines(brace, in->at);
        if (found || in->at - brace > longest) {
            best = heading;
            longest = in->at - brace;
        }
    }
    in->error = error;
    return best;
}

static bool check_heading(struct scanner *in, struct heading heading)
{
    const char *wanted = "it should be what a tare benchmark writes with --json, or Google "
                         "Benchmark with --benchmark_out";

    if (!heading.place) {
        bool empty = in->start + strspn(in->start, " \t\r\n") == in->end;

        tr_scan_fail(in, in->start, "%s\n  %s",
                     empty ? "the file is empty" : "there is no JSON object with results", wanted);
        return false;
    }
    identify(in, heading.place); /* again, for the message */
    if (heading.kind == FOREIGN)
        tr_scan_fail(in, heading.place,
                     "this JSON has neither \"format\": \"tare-results\" nor \"benchmarks\"\n  %s",
                     wanted);
    else if (heading.kind != GBENCH && heading.version > TR_FORMAT_VERSION)
        tr_scan_fail(in, heading.place,
                     "the format's version is %g, which is newer than the %d that tare %s reads\n"
                     "  upgrade tare",
                     heading.version, TR_FORMAT_VERSION, TARE_VERSION);
    else if (heading.kind != GBENCH && heading.version != TR_FORMAT_VERSION)
        tr_scan_fail(in, heading.place, "\"version\" must be the number %d", TR_FORMAT_VERSION);
    return !in->failed;
}

/* Log lines may follow too. But to ignore more results, as `>>` leaves, would be a misreading. */
static void check_rest(struct scanner *in)
{
    const char *rest = tr_scan_next(in);

    if (*rest && strchr(",]}", *rest)) {
        tr_scan_fail(in, rest, "'%c' follows the end of the JSON: its brackets don't match", *rest);
        return;
    }

    struct heading second = find(in);

    in->failed = false;
    if (second.kind != FOREIGN)
        tr_scan_fail(in, second.place,
                     "a second set of results starts here\n  keep each in a file of its own");
}

bool tr_parse_document(const char *path, const struct text *text, struct document *document,
                       struct error *error)
{
    struct scanner in = {.path = path,
                         .start = text->data,
                         .at = text->data,
                         .end = text->data + text->length,
                         .error = error};
    struct heading heading = find(&in);

    *document = (struct document){.is_comparison = heading.kind == COMPARISON};
    if (check_heading(&in, heading)) {
        in.at = heading.place;
        in.depth = 0;
        in.lax = heading.kind == GBENCH;
        if (heading.kind == RESULTS)
            tr_scan_results(&in, &document->results);
        else if (heading.kind == COMPARISON)
            tr_scan_comparison(&in, &document->comparison);
        else
            tr_scan_gbench(&in, &document->results);
    }
    if (!in.failed)
        check_rest(&in);
    if (in.failed)
        tr_document_free(document);
    tr_scanner_free(&in);
    return !in.failed;
}

bool tr_read_document(const char *path, struct document *document, struct error *error)
{
    struct text text;

    *document = (struct document){0};
    if (!tr_read_text(path, TR_MAX_FILE_BYTES, &text, error))
        return false;

    bool ok = tr_parse_document(path, &text, document, error);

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
