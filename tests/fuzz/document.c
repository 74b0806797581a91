/* Any bytes as results, a comparison or Google Benchmark's JSON. What is accepted must survive
 * every writer, and what is written must be JSON to another parser and read back the same. */
#include "../in_memory.h"
#include "fuzz.h"

#include "tool/report/formats.h"
#include "tool/report/history.h"

#include <jansson.h>
#include <string.h>

static void require_json(const char *text)
{
    json_t *tree = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);

    REQUIRE(tree);
    json_decref(tree);
}

static void export_results(const struct results *results)
{
    static tr_writer *const json_writers[] = {tr_write_gbench, tr_write_bencher,
                                              tr_write_github_action};
    struct history history = {0};

    for (size_t i = 0; i < TR_COUNT(json_writers); i++) {
        char *text = written(json_writers[i], results);

        require_json(text);
        free(text);
    }
    free(written(tr_write_results_csv, results));
    free(written(tr_write_results_junit, results));
    free(written(tr_write_results_markdown, results));
    free(written(tr_write_results_html, results));
    for (size_t i = 0; i < 4; i++)
        tr_history_add(&history, "input", results);
    tr_history_finish(&history, false);
    free(written(tr_write_history_html, &history));
    tr_history_free(&history);
}

static void export_comparison(const struct comparison *comparison)
{
    free(written(tr_write_comparison_csv, comparison));
    free(written(tr_write_comparison_junit, comparison));
    free(written(tr_write_comparison_markdown, comparison));
    free(written(tr_write_comparison_html, comparison));
}

/* Frees `text`, and gives what it is written as after being read. */
static char *rewritten(char *text)
{
    struct document document;
    struct error error;

    require_json(text);
    REQUIRE(parsed(text, strlen(text), &document, &error));
    free(text);
    text = written_json(&document);
    tr_document_free(&document);
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct document document;
    struct error error = {""};

    if (!parsed(data, size, &document, &error)) {
        REQUIRE(tr_starts_with(error.text, "input:"));
        return 0;
    }
    if (document.is_comparison)
        export_comparison(&document.comparison);
    else
        export_results(&document.results);

    /* The first round may drop a null, which reads as absent. */
    char *once = rewritten(written_json(&document)), *twice = rewritten(tr_copy(once));

    REQUIRE(tr_same(once, twice));
    free(once);
    free(twice);
    tr_document_free(&document);
    return 0;
}
