/* Gathers runs into a history, puts them in order and looks for shifts. */
#include "tool/report/history.h"

#include "base/memory.h"
#include "stats/order.h"
#include "tool/compare/judge.h"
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
    const struct metric *metric =
        history->metric ? tr_result_measured(result, history->metric) : tr_result_time(result);
    size_t position = tr_index_find(&history->names, result->name);

    if (position == TR_ABSENT) {
        position = history->case_count;
        TR_PUSH(history->cases, history->case_count)->name = tr_copy(result->name);
        tr_index_add(&history->names, history->cases[position].name, position);
    }

    struct history_case *entry = &history->cases[position];
    struct history_point *point = TR_PUSH(entry->points, entry->point_count);

    *point = (struct history_point){history->run_count - 1, result->status, {NAN, NAN, NAN}};
    if (metric && !entry->unit) {
        entry->unit = tr_copy(metric->unit);
        entry->better = metric->better;
    }
    if (metric && tr_same(metric->unit, entry->unit)) {
        const struct summary *summary = &metric->summary;

        point->value = (struct interval){summary->median, summary->ci_low, summary->ci_high};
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
                              .date = seconds_of(tr_json_text(results->context, "date"))};

    *TR_PUSH(history->runs, history->run_count) = run;
    for (size_t i = 0; i < results->case_count; i++)
        add_point(history, &results->cases[i]);
}

static int by_date(const void *first, const void *second)
{
    const struct history_run *a = first, *b = second;

    if (a->date != b->date)
        return a->date < b->date ? -1 : 1;
    return (a->given > b->given) - (a->given < b->given);
}

static int by_run(const void *first, const void *second)
{
    const struct history_point *a = first, *b = second;

    return (a->run > b->run) - (a->run < b->run);
}

static void sort_runs(struct history *history)
{
    size_t *places = tr_alloc(history->run_count, sizeof *places);

    qsort(history->runs, history->run_count, sizeof *history->runs, by_date);
    for (size_t i = 0; i < history->run_count; i++)
        places[history->runs[i].given] = i;
    for (size_t i = 0; i < history->case_count; i++) {
        struct history_case *entry = &history->cases[i];

        for (size_t j = 0; j < entry->point_count; j++)
            entry->points[j].run = places[entry->points[j].run];
        qsort(entry->points, entry->point_count, sizeof *entry->points, by_run);
    }
    free(places);
}

/* The thresholds are those of a comparison of stored files. */
static void find_shifts(struct history_case *entry)
{
    double *values = tr_alloc(entry->point_count, sizeof *values);
    double *errors = tr_alloc(entry->point_count, sizeof *errors);
    size_t *runs = tr_alloc(entry->point_count, sizeof *runs), count = 0;

    for (size_t i = 0; i < entry->point_count; i++) {
        struct interval value = entry->points[i].value;

        if (!(value.estimate > 0))
            continue;
        /* A 95% interval is about four standard errors wide. */
        errors[count] = fmax(0, (value.high - value.low) / value.estimate / 4);
        runs[count] = entry->points[i].run;
        values[count++] = value.estimate;
    }
    entry->shifts = tr_find_shifts(values, count, tr_median(errors, count),
                                   tr_default_threshold(entry->unit, false), &entry->shift_count);
    for (size_t i = 0; i < entry->shift_count; i++) {
        entry->shifts[i].from = runs[entry->shifts[i].from];
        entry->shifts[i].to = runs[entry->shifts[i].to];
    }
    free(values);
    free(errors);
    free(runs);
}

void tr_history_finish(struct history *history, bool keep_order)
{
    history->by_date = !keep_order && history->run_count;
    for (size_t i = 0; i < history->run_count; i++)
        history->by_date &= !isnan(history->runs[i].date);
    if (history->by_date)
        sort_runs(history);
    for (size_t i = 0; i < history->case_count; i++)
        find_shifts(&history->cases[i]);
}

void tr_history_free(struct history *history)
{
    for (size_t i = 0; i < history->run_count; i++) {
        free(history->runs[i].path);
        json_decref(history->runs[i].context);
    }
    for (size_t i = 0; i < history->case_count; i++) {
        free(history->cases[i].name);
        free(history->cases[i].unit);
        free(history->cases[i].points);
        free(history->cases[i].shifts);
    }
    tr_index_free(&history->names);
    free(history->runs);
    free(history->cases);
    *history = (struct history){0};
}
