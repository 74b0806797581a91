/* Gathers runs into a history. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "tool/report/headline.h"

#include <math.h>
#include <string.h>
#include <time.h>

/* Reads "2026-01-31T12:00:00+01:00", and the same with a space, a fraction or no zone. */
static double seconds_of(const char *date)
{
    struct tm parts = {0}, zone = {0};
    const char *rest = date ? strptime(date, "%Y-%m-%d", &parts) : NULL;

    if (rest && *rest)
        rest = strptime(rest + 1, "%H:%M:%S", &parts);
    if (!rest)
        return NAN;

    double seconds = (double)timegm(&parts);

    rest += strspn(rest, ".0123456789");
    if ((*rest == '+' || *rest == '-') && strptime(rest + 1, "%H:%M", &zone))
        seconds -= (*rest == '+' ? 60 : -60) * (60 * zone.tm_hour + zone.tm_min);
    return seconds;
}

static void add_point(struct history *history, const struct result *result)
{
    size_t position = tr_index_find(&history->names, result->name);

    if (position == TR_ABSENT) {
        position = history->case_count;
        TR_PUSH(history->cases, history->case_count)->name = tr_copy(result->name);
        tr_index_add(&history->names, history->cases[position].name, position);
    }

    struct history_case *entry = &history->cases[position];
    struct history_point *point = TR_PUSH(entry->points, entry->point_count);
    const char *name = history->metric ? history->metric : entry->metric;
    const struct metric *metric = name ? tr_result_measured(result, name) : tr_result_time(result);

    *point = (struct history_point){history->run_count - 1,
                                    result->status,
                                    {NAN, NAN, NAN},
                                    .idle = NAN,
                                    .label = tr_copy(result->label)};
    if (metric && !entry->unit) {
        entry->metric = tr_format("%s.%s", metric->instrument, metric->name);
        entry->unit = tr_copy(metric->unit);
        entry->better = metric->better;
        entry->kind = metric->kind;
        entry->is_time = metric == tr_result_time(result);
    }
    if (metric && tr_same(metric->unit, entry->unit)) {
        tr_history_measure(entry, point, result, metric);
        entry->value_count += isfinite(point->value.estimate) != 0;
        history->measured++;
    }
}

void tr_history_add(struct history *history, const char *path, const struct results *results)
{
    struct history_run run = {.path = tr_copy(path),
                              .context = json_incref(results->context),
                              .basis = tr_results_basis(results),
                              .complete = results->complete,
                              .given = history->run_count,
                              .date = seconds_of(tr_json_text(results->context, "date")),
                              .commit_date =
                                  seconds_of(tr_json_text(results->context, "commit_date")),
                              .commit_count = tr_json_number(results->context, "commit_count")};

    *TR_PUSH(history->runs, history->run_count) = run;
    for (size_t i = 0; i < results->case_count; i++)
        add_point(history, &results->cases[i]);
}

static void find_parts(struct history *history)
{
    for (size_t i = 0; i < history->case_count; i++) {
        TR_AUTOFREE char *name = tr_copy(history->cases[i].name);

        for (char *slash; (slash = strrchr(name, '/'));) {
            *slash = '\0';

            size_t whole = tr_index_find(&history->names, name);

            if (whole != TR_ABSENT)
                history->cases[whole].has_parts = true;
        }
    }
}

static void choose_label(struct history_case *entry)
{
    for (size_t i = entry->point_count; !entry->label && i-- > 0;)
        entry->label = entry->points[i].label;
}

void tr_history_finish(struct history *history, bool keep_order)
{
    if (!keep_order)
        tr_history_sort(history);
    for (size_t i = 0; i < history->case_count; i++)
        choose_label(&history->cases[i]);
    find_parts(history);
    tr_history_label_runs(history);
    tr_history_find_shifts(history);
}

void tr_history_free(struct history *history)
{
    for (size_t i = 0; i < history->run_count; i++) {
        free(history->runs[i].path);
        free(history->runs[i].label);
        json_decref(history->runs[i].context);
    }
    for (size_t i = 0; i < history->case_count; i++) {
        for (size_t j = 0; j < history->cases[i].point_count; j++)
            free(history->cases[i].points[j].label);
        for (size_t j = 0; j < history->cases[i].reference_count; j++) {
            tr_series_free(&history->cases[i].references[j].bursts);
            tr_series_free(&history->cases[i].references[j].states);
        }
        free(history->cases[i].references);
        free(history->cases[i].name);
        free(history->cases[i].metric);
        free(history->cases[i].unit);
        free(history->cases[i].points);
        free(history->cases[i].shifts);
    }
    tr_index_free(&history->names);
    free(history->runs);
    free(history->cases);
    *history = (struct history){0};
}
