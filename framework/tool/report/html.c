/* Writes the page around its data. The data is the page's own, and free to change with it. */
#include "tool/report/html.h"

#include "base/memory.h"
#include "results/write.h"
#include "stats/order.h"
#include "tool/report/headline.h"
#include "tool/report/history.h"

#include <math.h>

/* A page with every sample of 5,000 cases would be too slow to open, so past this budget each
 * process is drawn by evenly spaced samples in order of size, its extremes among them. */
enum { DOTS_ON_A_PAGE = 400000, FEWEST_DOTS = 5, MOST_DOTS = 60 };

static void write_lines(FILE *stream, const char *const *lines)
{
    for (; *lines; lines++)
        fputs(*lines, stream);
}

static struct emitter open_page(FILE *stream, const char *kind, char *headline)
{
    struct emitter out = {.stream = stream};

    write_lines(stream, tr_page_opening);
    tr_emit_open(&out, NULL, '{');
    tr_emit_text(&out, "kind", kind);
    tr_emit_text(&out, "version", TARE_VERSION);
    tr_emit_text(&out, "headline", headline);
    free(headline);
    return out;
}

static void close_page(struct emitter *out)
{
    tr_emit_close(out, '}');
    write_lines(out->stream, tr_page_closing);
}

/* Five digits are more than the page shows, in a third of the space. */
static void emit_rounded(struct emitter *out, const char *key, double value)
{
    double places = 4 - floor(log10(fabs(value)));

    if (places > 0 && places < 20)
        value = round(value * pow(10, places)) / pow(10, places);
    else if (places <= 0)
        value = round(value);
    tr_emit_number(out, key, value);
}

static void write_processes(struct emitter *out, const struct series *samples, size_t most)
{
    tr_emit_open(out, "processes", '[');
    for (size_t i = 0; i < samples->processes; i++) {
        size_t count;
        const double *values = tr_series_process(samples, i, &count);
        double *sorted = tr_sorted(values, count);
        size_t dots = count < most ? count : most;

        tr_emit_open(out, NULL, '{');
        emit_rounded(out, "median", tr_quantile(sorted, count, 0.5));
        tr_emit_open(out, "dots", '[');
        for (size_t dot = 0; dot < dots; dot++)
            emit_rounded(out, NULL, sorted[dot ? dot * (count - 1) / (dots - 1) : 0]);
        tr_emit_close(out, ']');
        tr_emit_close(out, '}');
        free(sorted);
    }
    tr_emit_close(out, ']');
}

static void write_metric(struct emitter *out, const struct metric *metric, size_t dots)
{
    char *name = tr_format("%s.%s", metric->instrument, metric->name);

    tr_emit_open(out, NULL, '{');
    tr_emit_text(out, "name", name);
    tr_emit_text(out, "unit", metric->unit);
    tr_emit_text(out, "reason", metric->reason);
    emit_rounded(out, "median", metric->summary.median);
    emit_rounded(out, "low", metric->summary.ci_low);
    emit_rounded(out, "high", metric->summary.ci_high);
    emit_rounded(out, "min", metric->summary.min);
    emit_rounded(out, "max", metric->summary.max);
    tr_emit_count(out, "samples", metric->samples.count);
    if (metric->time_running < metric->time_enabled)
        tr_emit_flag(out, "scaled", true);
    if (dots)
        write_processes(out, &metric->samples, dots);
    tr_emit_close(out, '}');
    free(name);
}

/* The metric whose distribution is drawn. */
static const struct metric *main_metric(const struct result *result)
{
    const struct metric *metric = tr_result_time(result);

    for (size_t i = 0; !metric && i < result->metric_count; i++)
        if (isfinite(result->metrics[i].summary.median))
            metric = &result->metrics[i];
    return metric;
}

static size_t dots_for_each_process(const struct results *results)
{
    size_t processes = 1;

    for (size_t i = 0; i < results->case_count; i++) {
        const struct metric *metric = main_metric(&results->cases[i]);

        processes += metric ? metric->samples.processes : 0;
    }
    return (size_t)fmin(fmax(DOTS_ON_A_PAGE / (double)processes, FEWEST_DOTS), MOST_DOTS);
}

void tr_write_results_html(FILE *stream, const void *data)
{
    const struct results *results = data;
    struct emitter out = open_page(stream, "run", tr_results_headline(results));
    size_t dots = dots_for_each_process(results);

    tr_emit_text(&out, "basis", tr_results_basis(results));
    tr_emit_results_heading(&out, results);
    tr_emit_open(&out, "cases", '[');
    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];
        const struct metric *drawn = main_metric(result);

        tr_emit_line(&out);
        tr_emit_open(&out, NULL, '{');
        tr_emit_case_heading(&out, result);
        tr_emit_open(&out, "metrics", '[');
        for (size_t j = 0; j < result->metric_count; j++)
            write_metric(&out, &result->metrics[j], &result->metrics[j] == drawn ? dots : 0);
        tr_emit_close(&out, ']');
        tr_emit_close(&out, '}');
    }
    tr_emit_close(&out, ']');
    tr_emit_fits(&out, results);
    close_page(&out);
}

void tr_write_comparison_html(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    const struct change **ranked = tr_comparison_ranked(comparison);
    struct emitter out = open_page(stream, "comparison", tr_comparison_headline(comparison));

    tr_emit_comparison_heading(&out, comparison);
    tr_emit_open(&out, "cases", '[');
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change shown = *ranked[i];

        shown.note = tr_describe_remarks(ranked[i]);
        tr_emit_change(&out, NULL, &shown);
        free(shown.note);
    }
    tr_emit_close(&out, ']');
    close_page(&out);
    free(ranked);
}

static void write_shifts(struct emitter *out, const struct history_case *entry)
{
    static const char *const kinds[] = {
        [SHIFT_STEP] = "step", [SHIFT_LAST_RUN] = "last run", [SHIFT_DRIFT] = "drift"};

    tr_emit_open(out, "shifts", '[');
    for (size_t i = 0; i < entry->shift_count; i++) {
        tr_emit_open(out, NULL, '{');
        tr_emit_text(out, "kind", kinds[entry->shifts[i].kind]);
        tr_emit_integer(out, "from", (int64_t)entry->shifts[i].from);
        tr_emit_integer(out, "to", (int64_t)entry->shifts[i].to);
        emit_rounded(out, "ratio", entry->shifts[i].ratio);
        tr_emit_close(out, '}');
    }
    tr_emit_close(out, ']');
}

/* A point is [run, value, low, high], without the bounds if it has none; or [run, why not]. */
static void write_trend(struct emitter *out, const struct history_case *entry)
{
    tr_emit_line(out);
    tr_emit_open(out, NULL, '{');
    tr_emit_text(out, "name", entry->name);
    tr_emit_text(out, "unit", entry->unit);
    tr_emit_text(out, "better", tr_better_names[entry->better]);
    write_shifts(out, entry);
    tr_emit_open(out, "points", '[');
    for (size_t i = 0; i < entry->point_count; i++) {
        const struct history_point *point = &entry->points[i];

        tr_emit_open(out, NULL, '[');
        tr_emit_integer(out, NULL, (int64_t)point->run);
        emit_rounded(out, NULL, point->value.estimate);
        if (isnan(point->value.estimate))
            tr_emit_text(out, NULL,
                         point->status == STATUS_OK ? "not measured"
                                                    : tr_status_names[point->status]);
        if (isfinite(point->value.low + point->value.high)) {
            emit_rounded(out, NULL, point->value.low);
            emit_rounded(out, NULL, point->value.high);
        }
        tr_emit_close(out, ']');
    }
    tr_emit_close(out, ']');
    tr_emit_close(out, '}');
}

void tr_write_history_html(FILE *stream, const void *data)
{
    const struct history *history = data;
    struct emitter out = open_page(stream, "history", NULL);

    tr_emit_text(&out, "metric", history->metric);
    tr_emit_flag(&out, "by_date", history->by_date);
    tr_emit_open(&out, "runs", '[');
    for (size_t i = 0; i < history->run_count; i++) {
        tr_emit_line(&out);
        tr_emit_open(&out, NULL, '{');
        tr_emit_text(&out, "path", history->runs[i].path);
        tr_emit_text(&out, "basis", history->runs[i].basis);
        tr_emit_flag(&out, "complete", history->runs[i].complete);
        tr_emit_context(&out, "context", history->runs[i].context);
        tr_emit_close(&out, '}');
    }
    tr_emit_close(&out, ']');
    tr_emit_open(&out, "cases", '[');
    for (size_t i = 0; i < history->case_count; i++)
        write_trend(&out, &history->cases[i]);
    tr_emit_close(&out, ']');
    close_page(&out);
}
