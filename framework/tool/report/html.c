/* Writes the page around its data. The data is the page's own, and free to change with it. */
#include "tool/report/formats.h"

#include "base/memory.h"
#include "results/write.h"
#include "stats/order.h"
#include "tool/report/headline.h"
#include "tool/report/history_words.h"

#include <math.h>

/* A page with every sample of 5,000 cases would be too slow to open, so past this budget each
 * process is drawn by evenly spaced samples in order of size, its extremes among them. */
enum { DOTS_ON_A_PAGE = 400000, FEWEST_DOTS = 5, MOST_DOTS = 60 };

static void write_lines(FILE *stream, const char *const *lines)
{
    for (; *lines; lines++)
        fputs(*lines, stream);
}

/* Frees the heading and the headline. */
static struct json_list open_page(FILE *stream, json_t *heading, const char *kind, char *headline)
{
    write_lines(stream, tr_page_opening);
    tr_json_put_text(heading, "kind", kind);
    tr_json_put_text(heading, "version", TARE_VERSION);
    tr_json_put_text(heading, "headline", headline);
    free(headline);
    return tr_json_begin_list(stream, heading, "cases");
}

static void close_page(const struct json_list *cases)
{
    tr_json_end_list(cases);
    write_lines(cases->stream, tr_page_closing);
}

/* Five digits are more than the page shows, in a third of the space. */
static void put_rounded(json_t *parent, const char *key, double value)
{
    double places = 4 - floor(log10(fabs(value)));

    if (places > 0 && places < 20)
        value = round(value * pow(10, places)) / pow(10, places);
    else if (places <= 0)
        value = round(value);
    tr_json_put_number(parent, key, value);
}

/* The scripts show this text as it is, so that every format words a change in one way. */
static void put_wording(json_t *change, struct interval ratio)
{
    TR_AUTOFREE char *text = tr_describe_ratio(ratio);

    tr_json_put_text(change, "text", text);
}

static void fill_change(json_t *change, double ratio)
{
    put_rounded(change, "ratio", ratio);
    put_wording(change, (struct interval){ratio, NAN, NAN});
}

static void fill_processes(json_t *processes, const struct series *samples, size_t most)
{
    for (size_t i = 0; i < samples->processes; i++) {
        size_t count;
        const double *values = tr_series_process(samples, i, &count);
        TR_AUTOFREE double *sorted = tr_sorted(values, count);
        size_t shown = count < most ? count : most;
        json_t *process = tr_json_put(processes, NULL, json_object());
        json_t *dots = tr_json_put(process, "dots", json_array());

        put_rounded(process, "median", tr_quantile(sorted, count, 0.5));
        for (size_t dot = 0; dot < shown; dot++)
            put_rounded(dots, NULL, sorted[dot ? dot * (count - 1) / (shown - 1) : 0]);
    }
}

static json_t *metric_json(const struct metric *metric, size_t dots)
{
    json_t *object = json_object();

    tr_json_put(object, "name", json_sprintf("%s.%s", metric->instrument, metric->name));
    tr_json_put_text(object, "unit", metric->unit);
    tr_json_put_text(object, "reason", metric->reason);
    put_rounded(object, "median", metric->summary.median);
    put_rounded(object, "low", metric->summary.ci_low);
    put_rounded(object, "high", metric->summary.ci_high);
    put_rounded(object, "min", metric->summary.min);
    put_rounded(object, "max", metric->summary.max);
    put_rounded(object, "amortised", metric->amortised);
    tr_json_put_flag(object, "estimated", metric->estimated);
    tr_json_put_count(object, "samples", metric->samples.count);
    tr_json_put_flag(object, "scaled", metric->time_running < metric->time_enabled);
    if (dots)
        fill_processes(tr_json_put(object, "processes", json_array()), &metric->samples, dots);
    return object;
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
    size_t dots = dots_for_each_process(results);
    json_t *heading = tr_results_heading(results);

    tr_json_put_text(heading, "basis", tr_results_basis(results));

    struct json_list cases = open_page(stream, heading, "run", tr_results_headline(results));

    for (size_t i = 0; i < results->case_count; i++) {
        const struct result *result = &results->cases[i];
        const struct metric *drawn = main_metric(result);
        json_t *object = tr_case_heading(result),
               *metrics = tr_json_put(object, "metrics", json_array());

        for (size_t j = 0; j < result->metric_count; j++)
            tr_json_put(metrics, NULL,
                        metric_json(&result->metrics[j], &result->metrics[j] == drawn ? dots : 0));
        tr_json_write_item(&cases, object);
    }
    close_page(&cases);
}

static void put_families(json_t *heading, const struct comparison *comparison)
{
    size_t count;
    TR_AUTOFREE struct mean *means = tr_family_means(comparison, &count);
    json_t *families = tr_json_put(heading, "families", json_array());

    for (size_t i = 0; i < count; i++) {
        json_t *family = tr_json_put(families, NULL, json_object());
        TR_AUTOFREE char *cases = tr_describe_coverage(&means[i]);

        tr_json_put_text(family, "name", means[i].family);
        tr_json_put_text(family, "cases", cases);
        tr_put_ratio(family, means[i].ratio);
        put_wording(family, means[i].ratio);
    }
}

void tr_write_comparison_html(FILE *stream, const void *data)
{
    const struct comparison *comparison = data;
    TR_AUTOFREE const struct change **ranked = tr_comparison_ranked(comparison);
    json_t *heading = tr_comparison_heading(comparison);

    put_families(heading, comparison);

    struct json_list cases =
        open_page(stream, heading, "comparison", tr_comparison_headline(comparison));

    for (size_t i = 0; i < comparison->change_count; i++) {
        json_t *row = tr_change_json(ranked[i]);
        TR_AUTOFREE char *remarks = tr_describe_remarks(ranked[i]);

        put_wording(row, ranked[i]->ratio);
        tr_json_put_text(row, "remarks", remarks);
        tr_json_write_item(&cases, row);
    }
    close_page(&cases);
}

/* A point is [run, value, low, high], without the bounds if it has none; or [run, why not]. */
static void fill_point(json_t *array, const struct history_point *point)
{
    tr_json_put_number(array, NULL, (double)point->run);
    put_rounded(array, NULL, point->value.estimate);
    if (isnan(point->value.estimate))
        tr_json_put_text(array, NULL,
                         point->status == STATUS_OK ? "not measured"
                                                    : tr_status_names[point->status]);
    if (isfinite(point->value.low + point->value.high)) {
        put_rounded(array, NULL, point->value.low);
        put_rounded(array, NULL, point->value.high);
    }
}

/* Rough points at either end are passed over, unless a shift reaches to them. */
static bool counts_overall(const struct history_case *entry, const struct history_point *point)
{
    bool counts = !point->rough;

    for (size_t i = 0; i < entry->shift_count; i++)
        counts |= entry->shifts[i].from == point->run || entry->shifts[i].to == point->run;
    return counts && isfinite(point->value.estimate);
}

static void fill_since_first(json_t *change, const struct history_case *entry)
{
    const struct history_point *first = entry->points, *last = first + entry->point_count - 1;

    while (first < last && !counts_overall(entry, first))
        first++;
    while (first < last && !counts_overall(entry, last))
        last--;

    double before = first->value.estimate, after = last->value.estimate;

    if (first < last && (before == after || (before > 0 && after > 0))) {
        fill_change(change, before == after ? 1 : after / before);
    } else if (first < last) {
        tr_context_put(change, "text", tr_describe_move(before, after, entry->unit));
    }
}

static void fill_shift(json_t *object, const struct history *history,
                       const struct history_case *entry, const struct shift *shift)
{
    static const char *const kinds[] = {
        [SHIFT_STEP] = "step", [SHIFT_LAST_RUN] = "last run", [SHIFT_DRIFT] = "drift"};
    TR_AUTO(strings) lines = {0};

    tr_json_put_text(object, "kind", kinds[shift->kind]);
    tr_json_put_number(object, "from", (double)shift->from);
    tr_json_put_number(object, "to", (double)shift->to);
    tr_json_put_number(object, "harm", tr_harm_of(entry, shift));
    tr_context_put(object, "text", tr_describe_shift(history, entry, shift));
    tr_context_put(object, "command", tr_explain_shift(history, entry, shift, &lines));
    tr_json_put_strings(object, "lines", &lines);
}

static json_t *trend_json(const struct history *history, const struct history_case *entry)
{
    json_t *trend = json_object(), *shifts = tr_json_put(trend, "shifts", json_array());
    json_t *points = tr_json_put(trend, "points", json_array());
    json_t *rough = tr_json_put(trend, "rough", json_array());
    json_t *overall = tr_json_put(trend, "overall", json_object());
    const char *gone = tr_why_gone(history, entry);

    tr_json_put_text(trend, "name", entry->name);
    tr_json_put_text(trend, "label", entry->label);
    tr_json_put_text(trend, "unit", entry->unit);
    tr_json_put_text(trend, "gone", gone);
    tr_json_put_flag(trend, "fails", tr_fails_now(history, entry));
    if (gone)
        tr_context_put(trend, "since", tr_describe_gone(history, entry));
    else
        fill_since_first(overall, entry);
    for (size_t i = 0; i < entry->shift_count; i++)
        fill_shift(tr_json_put(shifts, NULL, json_object()), history, entry, &entry->shifts[i]);
    for (size_t i = 0; i < entry->point_count; i++) {
        fill_point(tr_json_put(points, NULL, json_array()), &entry->points[i]);
        if (entry->points[i].rough && isfinite(entry->points[i].value.estimate))
            tr_json_put_number(rough, NULL, (double)entry->points[i].run);
    }
    return trend;
}

void tr_write_history_html(FILE *stream, const void *data)
{
    const struct history *history = data;
    json_t *heading = json_object(), *runs = tr_json_put(heading, "runs", json_array());

    tr_json_put_text(heading, "metric", history->metric);
    tr_json_put_text(heading, "order", tr_order_names[history->order]);
    tr_context_put(heading, "doubt", tr_describe_doubtful_order(history));
    for (size_t i = 0; i < history->run_count; i++) {
        json_t *run = tr_json_put(runs, NULL, json_object());

        tr_json_put_text(run, "label", history->runs[i].label);
        tr_json_put_text(run, "path", history->runs[i].path);
        tr_json_put_text(run, "basis", history->runs[i].basis);
        tr_json_put(run, "complete", json_boolean(history->runs[i].complete));
        tr_put_context(run, history->runs[i].context);
    }

    struct json_list cases = open_page(stream, heading, "history", tr_history_headline(history));
    TR_AUTOFREE const struct history_case **ranked = tr_history_ranked(history);

    for (size_t i = 0; i < history->case_count; i++)
        tr_json_write_item(&cases, trend_json(history, ranked[i]));
    close_page(&cases);
}
