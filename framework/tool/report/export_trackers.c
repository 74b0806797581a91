/* JSON for the services that track results over time: Bencher and github-action-benchmark. */
#include "base/memory.h"
#include "results/emit.h"
#include "tool/report/export.h"

#include <math.h>

static void write_measure(struct emitter *out, const char *key, const struct metric *metric)
{
    tr_emit_open(out, key, '{');
    tr_emit_number(out, "value", metric->summary.median);
    tr_emit_number(out, "lower_value", metric->summary.ci_low);
    tr_emit_number(out, "upper_value", metric->summary.ci_high);
    tr_emit_close(out, '}');
}

void tr_write_bencher(FILE *stream, const void *data)
{
    const struct results *results = data;
    struct emitter out = {.stream = stream};

    tr_emit_open(&out, NULL, '{');
    for (size_t i = 0; i < results->case_count; i++) {
        const struct metric *time = tr_result_time(&results->cases[i]);

        if (!time)
            continue;
        tr_emit_line(&out);
        tr_emit_open(&out, results->cases[i].name, '{');
        write_measure(&out, "latency", time);
        tr_emit_close(&out, '}');
    }
    tr_emit_close(&out, '}');
}

/* The action shows one range on both sides, so this is the wider. */
static void write_range(struct emitter *out, const struct results *results,
                        const struct metric *time)
{
    const struct summary *summary = &time->summary;
    const char *basis = tr_interval_basis(results, time);

    if (!basis)
        return;

    char *range = tr_format(
        "\u00b1 %.3g", fmax(summary->ci_high - summary->median, summary->median - summary->ci_low));
    char *extra = tr_format("median, with a 95%% interval from %s%s", basis,
                            results->source ? " within one process" : "");

    tr_emit_text(out, "range", range);
    tr_emit_text(out, "extra", extra);
    free(range);
    free(extra);
}

void tr_write_github_action(FILE *stream, const void *data)
{
    const struct results *results = data;
    struct emitter out = {.stream = stream};

    tr_emit_open(&out, NULL, '[');
    for (size_t i = 0; i < results->case_count; i++) {
        const struct metric *time = tr_result_time(&results->cases[i]);

        if (!time)
            continue;
        tr_emit_line(&out);
        tr_emit_open(&out, NULL, '{');
        tr_emit_text(&out, "name", results->cases[i].name);
        tr_emit_number(&out, "value", time->summary.median);
        tr_emit_text(&out, "unit", "ns");
        write_range(&out, results, time);
        tr_emit_close(&out, '}');
    }
    tr_emit_close(&out, ']');
}
