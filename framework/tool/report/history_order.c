/* Puts a history's runs in order: by their commits' ancestry where that is known, or else by date.
 */
#include "tool/report/history.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* What is absent comes last. */
static int compare(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : (a > b) - (a < b);
}

/* A run that doesn't know its commit's date was most likely made soon after. */
static double moment_of(const struct history_run *run)
{
    return isnan(run->commit_date) ? run->date : run->commit_date;
}

static int by_date(const void *first, const void *second)
{
    const struct history_run *a = first, *b = second;
    int order = compare(moment_of(a), moment_of(b));

    order = order ? order : compare(a->commit_count, b->commit_count);
    order = order ? order : compare(a->date, b->date);
    return order ? order : compare((double)a->given, (double)b->given);
}

/* Commits' dates can be equal, or run backwards. */
static int by_commit(const void *first, const void *second)
{
    const struct history_run *a = first, *b = second;
    int order = compare(a->commit_count, b->commit_count);

    return order ? order : by_date(first, second);
}

static int by_run(const void *first, const void *second)
{
    const struct history_point *a = first, *b = second;

    return (a->run > b->run) - (a->run < b->run);
}

static bool is_parent(const struct history_run *parent, const struct history_run *child)
{
    const json_t *parents = json_object_get(child->context, "commit_parents");

    for (size_t i = 0; tr_run_commit(parent) && i < json_array_size(parents); i++)
        if (tr_same(json_string_value(json_array_get(parents, i)), tr_run_commit(parent)))
            return true;
    return false;
}

/* A shallow clone can't count a commit's ancestors, but it knows its parents. So each run is moved
 * after those, and otherwise keeps its place by date. Files may claim a circle, hence the limit. */
static void put_parents_first(struct history *history)
{
    struct history_run *runs = history->runs;

    for (size_t i = 0, moves = 0; i < history->run_count;) {
        size_t parent = i + 1;

        while (parent < history->run_count && !is_parent(&runs[parent], &runs[i]))
            parent++;
        if (parent == history->run_count || ++moves > history->run_count) {
            i++;
            moves = 0;
            continue;
        }

        struct history_run moved = runs[parent];

        memmove(&runs[i + 1], &runs[i], (parent - i) * sizeof *runs);
        runs[i] = moved;
    }
}

/* A rebase gives many commits one date. */
static void judge_order(struct history *history)
{
    bool linked = history->run_count > 1;

    for (const struct history_run *run = history->runs + 1;
         run < history->runs + history->run_count; run++) {
        bool follows =
            is_parent(run - 1, run) || (tr_same_commit(run - 1, run) && !isnan(run->commit_date));

        linked &= follows;
        history->doubtful += !follows && run->commit_date <= run[-1].commit_date;
    }
    history->order = linked ? ORDER_COMMIT : ORDER_DATE;
}

static void renumber_points(struct history *history)
{
    TR_AUTOFREE size_t *places = tr_alloc(history->run_count, sizeof *places);

    for (size_t i = 0; i < history->run_count; i++)
        places[history->runs[i].given] = i;
    for (size_t i = 0; i < history->case_count; i++) {
        struct history_case *entry = &history->cases[i];

        for (size_t j = 0; j < entry->point_count; j++)
            entry->points[j].run = places[entry->points[j].run];
        qsort(entry->points, entry->point_count, sizeof *entry->points, by_run);
    }
}

void tr_history_sort(struct history *history)
{
    bool counted = true, dated = true;

    for (size_t i = 0; i < history->run_count; i++) {
        counted &= !isnan(history->runs[i].commit_count);
        dated &= !isnan(moment_of(&history->runs[i]));
    }
    if (!history->run_count || !(counted || dated))
        return;
    qsort(history->runs, history->run_count, sizeof *history->runs, counted ? by_commit : by_date);
    history->order = ORDER_COMMIT;
    if (!counted) {
        put_parents_first(history);
        judge_order(history);
    }
    renumber_points(history);
}
