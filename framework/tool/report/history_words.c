/* Words a history's findings, and ranks its cases. */
#include "tool/report/history_words.h"

#include "base/memory.h"
#include "main/units.h"

#include <math.h>

const char *const tr_order_names[3] = {[ORDER_GIVEN] = "in the order given",
                                       [ORDER_DATE] = "in order of date",
                                       [ORDER_COMMIT] = "in order of commits"};

static const char absent[] = "not in the last run", unmeasured[] = "not measured";

static const struct history_point *last_point(const struct history_case *entry)
{
    return &entry->points[entry->point_count - 1];
}

const char *tr_why_gone(const struct history *history, const struct history_case *entry)
{
    const struct history_point *last = last_point(entry);

    if (last->run + 1 < history->run_count)
        return absent;
    if (last->status != STATUS_OK)
        return tr_status_names[last->status];
    return isfinite(last->value.estimate) ? NULL : unmeasured;
}

bool tr_fails_now(const struct history *history, const struct history_case *entry)
{
    return tr_why_gone(history, entry) != absent && last_point(entry)->status > STATUS_SKIPPED;
}

/* The commits after one run's, up to the other's; or NaN. */
static double commits_between(const struct history *history, size_t from, size_t to)
{
    return history->runs[to].commit_count - history->runs[from].commit_count;
}

static bool is_one_place(const struct history *history, size_t from, size_t to)
{
    return to == from + 1 && !(commits_between(history, from, to) > 1);
}

static void add_place(struct text *text, const struct history *history, size_t from, size_t to)
{
    double commits = commits_between(history, from, to);

    if (is_one_place(history, from, to)) {
        tr_text_addf(text, "at %s", history->runs[to].label);
        return;
    }
    tr_text_addf(text, "between %s and %s", history->runs[from].label, history->runs[to].label);
    if (commits > 1)
        tr_text_addf(text, " (%.0f commits)", commits);
}

char *tr_describe_gone(const struct history *history, const struct history_case *entry)
{
    const char *why = tr_why_gone(history, entry);
    const struct history_point *first = last_point(entry);
    struct text text = {0};

    if (why == absent)
        return tr_format("%s; last in %s", why, history->runs[first->run].label);
    while (first > entry->points && first[-1].status == first->status &&
           !isfinite(first[-1].value.estimate))
        first--;
    if (first == entry->points)
        return tr_format("%s in every run that had it", why);
    tr_text_addf(&text, "%s, starting ", why);
    add_place(&text, history, first[-1].run, first->run);
    return tr_text_take(&text);
}

static bool has_kind(const struct history_case *entry, enum shift_kind kind)
{
    for (size_t i = 0; i < entry->shift_count; i++)
        if (entry->shifts[i].kind == kind)
            return true;
    return false;
}

static void add_tally(struct text *text, size_t count, const char *what)
{
    if (count)
        tr_text_add_item(text, ", ", "%zu %s", count, what);
}

char *tr_history_headline(const struct history *history)
{
    size_t kinds[3] = {0}, statuses[TR_COUNT(tr_status_names)] = {0}, lost = 0;
    TR_AUTO(text) found = {0};

    for (size_t i = 0; i < history->case_count; i++) {
        const struct history_case *entry = &history->cases[i];

        for (size_t kind = 0; kind < TR_COUNT(kinds); kind++)
            kinds[kind] += has_kind(entry, kind);
        if (tr_fails_now(history, entry))
            statuses[last_point(entry)->status]++;
        else
            lost += entry->value_count && tr_why_gone(history, entry);
    }
    add_tally(&found, statuses[STATUS_CRASHED], "crashed");
    add_tally(&found, statuses[STATUS_FAILED], "failed");
    add_tally(&found, statuses[STATUS_TIMEOUT], "timed out");
    add_tally(&found, kinds[SHIFT_STEP], "stepped");
    add_tally(&found, kinds[SHIFT_DRIFT], "drifted");
    add_tally(&found, kinds[SHIFT_LAST_RUN], "moved in the last run");
    add_tally(&found, lost, "no longer measured");
    if (history->run_count < TR_FEWEST_FOR_A_SHIFT)
        tr_text_add_item(&found, ", ", "too few runs to find steps");
    else if (!kinds[SHIFT_STEP] && !kinds[SHIFT_DRIFT] && !kinds[SHIFT_LAST_RUN])
        tr_text_add_item(&found, ", ", "no steps or drift");
    return tr_format("%zu case%s over %zu runs: %s", history->case_count,
                     history->case_count == 1 ? "" : "s", history->run_count, found.data);
}

char *tr_describe_doubtful_order(const struct history *history)
{
    return history->doubtful
               ? tr_format("The order is doubtful in %zu place%s, where neither the commits' dates "
                           "nor their parents give it. "
                           "Measure in a full clone, or name the files in order with --keep-order.",
                           history->doubtful, history->doubtful > 1 ? "s" : "")
               : NULL;
}

int tr_harm_of(const struct history_case *entry, const struct shift *shift)
{
    if (entry->better == TARE_NEITHER)
        return 0;
    return (shift->after > shift->before) == (entry->better == TARE_LOWER) ? 1 : -1;
}

struct ranking {
    const struct history_case *entry;
    double weight;
};

/* A shift's size is the part of the larger level by which they differ, so 2 at most. */
static double weight_of(const struct history *history, const struct history_case *entry)
{
    double weight = 0;

    for (size_t i = 0; i < entry->shift_count; i++) {
        const struct shift *shift = &entry->shifts[i];
        double size =
            fabs(shift->after - shift->before) / fmax(fabs(shift->after), fabs(shift->before));

        weight = fmax(weight, size + 10 * (tr_harm_of(entry, shift) > 0));
    }
    return weight + 100 * tr_fails_now(history, entry);
}

static int by_weight(const void *first, const void *second)
{
    const struct ranking *a = first, *b = second;

    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

const struct history_case **tr_history_ranked(const struct history *history)
{
    TR_AUTOFREE struct ranking *rankings = tr_alloc(history->case_count, sizeof *rankings);
    const struct history_case **ranked =
        tr_alloc(history->case_count, sizeof(struct history_case *));

    for (size_t i = 0; i < history->case_count; i++)
        rankings[i] = (struct ranking){&history->cases[i], weight_of(history, &history->cases[i])};
    qsort(rankings, history->case_count, sizeof *rankings, by_weight);
    for (size_t i = 0; i < history->case_count; i++)
        ranked[i] = rankings[i].entry;
    return ranked;
}

static char *describe_levels(double before, double after, const char *unit)
{
    return tr_format("%s to %s", tr_show_value(before, unit).text, tr_show_value(after, unit).text);
}

char *tr_describe_move(double before, double after, const char *unit)
{
    return before > 0 && after > 0 ? tr_copy(tr_show_change(after / before).text)
                                   : describe_levels(before, after, unit);
}

static const char *direction(enum metric_kind kind, bool rose)
{
    if (tr_clock_power(kind))
        return rose == (kind == KIND_RATE) ? "faster" : "slower";
    return rose ? "higher" : "lower";
}

char *tr_describe_shift(const struct history *history, const struct history_case *entry,
                        const struct shift *shift)
{
    static const char *const openings[] = {
        [SHIFT_STEP] = "step ", [SHIFT_LAST_RUN] = "", [SHIFT_DRIFT] = "drift "};
    TR_AUTOFREE char *move = tr_describe_move(shift->before, shift->after, entry->unit);
    struct text text = {0};

    tr_text_addf(&text, "%s%s (%s) ", openings[shift->kind], move,
                 direction(entry->kind, shift->after > shift->before));
    if (shift->kind == SHIFT_DRIFT) {
        tr_text_addf(&text, "over %zu runs", shift->to - shift->from + 1);
    } else if (shift->kind == SHIFT_LAST_RUN && shift->to + 1 == history->run_count) {
        tr_text_add(&text, "in the last run");
    } else {
        add_place(&text, history, shift->from, shift->to);
        tr_text_add(&text, shift->kind == SHIFT_LAST_RUN ? ", not yet confirmed" : "");
    }
    return tr_text_take(&text);
}

static void add_subject(struct strings *lines, const char *role, const struct history_run *run)
{
    const char *subject = tr_json_text(run->context, "commit_subject");

    if (subject && *subject)
        tr_strings_addf(lines, "%s %s: %s", role, run->label, subject);
}

static bool differs(const struct history_run *before, const struct history_run *after,
                    const char *key)
{
    const json_t *was = json_object_get(before->context, key),
                 *now = json_object_get(after->context, key);

    return was && now && !json_equal(was, now);
}

/* CI gives each run another host, so that counts only in a file that doesn't name its CPU. */
static void add_machine_change(struct strings *lines, const struct history_run *before,
                               const struct history_run *after)
{
    const char *host = tr_json_text(after->context, "host");
    double cpus = tr_json_number(after->context, "cpus"),
           mhz = tr_json_number(after->context, "mhz_per_cpu");
    TR_AUTO(text) text = {0};

    if (!differs(before, after, "cpus") &&
        (tr_json_text(after->context, "cpu") || !differs(before, after, "host")))
        return;
    if (host)
        tr_text_add(&text, host);
    if (cpus > 0)
        tr_text_add_item(&text, ", ", "%.0f CPUs", cpus);
    if (mhz > 0)
        tr_text_add_item(&text, ", ", "%.0f MHz", mhz);
    tr_strings_addf(lines, "the machine changed too%s%s", text.length ? ", to " : "",
                    text.length ? text.data : "");
}

static void add_other_changes(struct strings *lines, const struct history_run *before,
                              const struct history_run *after)
{
    for (const char *const *key = TR_WORDS("cpu", "compiler", "flags", "libc"); *key; key++) {
        const char *was = tr_json_text(before->context, *key);
        const char *now = tr_json_text(after->context, *key);

        if (was && now && !tr_same(was, now))
            tr_strings_addf(lines, "the %s changed too, to %s", *key, now);
    }
}

char *tr_explain_shift(const struct history *history, const struct history_case *entry,
                       const struct shift *shift, struct strings *lines)
{
    const struct history_run *from = &history->runs[shift->from], *to = &history->runs[shift->to];
    TR_AUTOFREE char *levels = describe_levels(shift->before, shift->after, entry->unit);
    TR_AUTO(text) text = {0};

    tr_text_addf(&text, "from %s%s", levels, entry->by_cycles ? " at the usual clock rate" : "");
    if (shift->kind != SHIFT_STEP || shift->earliest < shift->from || shift->latest > shift->to) {
        tr_text_add(&text, shift->kind == SHIFT_STEP ? "; it could be anywhere " : ", ");
        add_place(&text, history, shift->earliest, shift->latest);
    }
    tr_strings_add(lines, text.data);
    if (!is_one_place(history, shift->from, shift->to)) {
        add_subject(lines, "after", from);
        add_subject(lines, "up to", to);
    } else if (!tr_same_commit(from, to)) {
        add_subject(lines, "commit", to);
    }
    add_machine_change(lines, from, to);
    add_other_changes(lines, from, to);

    const char *why_not;
    char *command = tr_bisect_command_for(history, entry, shift, &why_not);

    if (why_not)
        tr_strings_addf(lines, "nothing to bisect: %s", why_not);
    return command;
}
