/* Halves a line of commits down to two neighbours, and compares those afresh. What they leave of
 * the change is looked for on either side of them, which both finds a change that came in parts
 * and mends a wrong step. */
#include "tool/history/search.h"

#include "base/memory.h"

#include <math.h>

/* Trials for one question; halvings of a line in one search; commits that can't be measured in one
 * gap, and at one end of a branch, before the others there are given up. */
enum { MOST_TRIALS = 8, MOST_HALVINGS = 8, MOST_IN_A_GAP = 32, MOST_AT_AN_END = 4 };

/* Standard errors: between a commit and halfway, to place it; in a change, to know its size; and in
 * the change, past which a commit that is still near halfway really lies there. */
static const double sure_errors = 2.5, sized_errors = 6, finest_errors = 16;

struct searcher {
    const struct past *past;
    const struct trial_row *row;
    struct suspects *suspects;
    struct strings names, unmeasurable;
    char *failure; /* of the last trial */
    size_t halvings;
    bool ended;
};

/* The commits from `first` to `last` of a line, both of which can be measured. */
struct commit_span {
    char *const *line;
    size_t first, last;
    const char *merge; /* if the line is a branch */
};

static bool add_trial(struct searcher *searcher, const char *before, const char *after,
                      struct effect *effect)
{
    const struct past *past = searcher->past;
    TR_AUTO(trial) trial = {0};

    searcher->ended =
        searcher->ended || !past->measure(past->owner, before, after, &searcher->names, &trial);

    const struct trial_row *row = tr_trial_find(&trial, searcher->row->name, searcher->row->metric);
    bool ok = row && !searcher->ended;

    if (ok)
        *effect = tr_effect_pool(*effect, row->effect);
    tr_replace(&searcher->failure, trial.failure ? trial.failure : "the case was not measured");
    return ok;
}

static bool is_real(struct effect effect)
{
    return tr_effect_is_real(effect, TR_SEARCH_ALPHA);
}

/* Adds trials to `effect` until its size is known, or it is surely under half of `expected`. */
static struct effect size_up(struct searcher *searcher, const char *before, const char *after,
                             struct effect effect, double expected)
{
    for (size_t i = 0; i < MOST_TRIALS && add_trial(searcher, before, after, &effect); i++) {
        double size = fabs(effect.size), error = tr_effect_error(effect);

        if (size > sized_errors * error || size + sure_errors * error < fabs(expected) / 2)
            break;
    }
    return effect;
}

static void tell(struct searcher *searcher, struct search_step *step)
{
    if (step->likeness == LIKE_NEITHER) {
        step->failure = searcher->failure;
        tr_strings_add(&searcher->unmeasurable, step->commit);
    }
    if (!searcher->ended)
        searcher->past->tell(searcher->past->owner, step);
}

static void place(struct searcher *searcher, struct search_step *step, double change)
{
    step->likeness = LIKE_NEITHER;
    for (size_t i = 0;
         i < MOST_TRIALS && add_trial(searcher, step->reference, step->commit, &step->effect);
         i++) {
        double error = tr_effect_error(step->effect);

        step->likeness = step->effect.size / change > 0.5 ? LIKE_NEW : LIKE_OLD;
        if (fabs(step->effect.size - change / 2) > sure_errors * error ||
            fabs(change) > finest_errors * error)
            break;
    }
}

/* The middle of the longest run of untried commits, since broken ones come in runs; or 0. */
static size_t next_to_try(const struct searcher *searcher, struct commit_span gap)
{
    size_t best = 0, longest = 0, run = 0, unmeasurable = 0;

    for (size_t i = gap.first + 1; i < gap.last; i++) {
        run = tr_strings_has(&searcher->unmeasurable, gap.line[i]) ? 0 : run + 1;
        unmeasurable += run == 0;
        if (run > longest) {
            longest = run;
            best = i - run / 2;
        }
    }
    return unmeasurable < MOST_IN_A_GAP ? best : 0;
}

/* Every step has the same reference, so that their errors don't add up. */
static struct commit_span halve(struct searcher *searcher, struct commit_span span, double change)
{
    struct commit_span gap = span;

    searcher->halvings++;
    for (size_t at; !searcher->ended && (at = next_to_try(searcher, gap));) {
        struct search_step step = {span.line[at], .reference = span.line[span.first]};

        place(searcher, &step, change);
        gap.first = step.likeness == LIKE_OLD ? at : gap.first;
        gap.last = step.likeness == LIKE_NEW ? at : gap.last;
        step.left = gap.last - gap.first;
        tell(searcher, &step);
    }
    return gap;
}

static bool can_measure(struct searcher *searcher, const char *known, const char *commit)
{
    struct search_step step = {commit, known, .likeness = LIKE_NEITHER};

    if (tr_same(known, commit) || add_trial(searcher, known, commit, &step.effect))
        return true;
    tell(searcher, &step);
    return false;
}

/* The part of a branch whose ends can be measured, which may have no length. */
static struct commit_span measurable_part(struct searcher *searcher, const char *known,
                                          struct commit_span branch)
{
    struct commit_span part = branch, none = {branch.line, .merge = branch.merge};

    while (part.first < part.last && !can_measure(searcher, known, part.line[part.last]))
        if (branch.last - --part.last == MOST_AT_AN_END)
            return none;
    while (part.first < part.last && !can_measure(searcher, known, part.line[part.first]))
        if (++part.first == MOST_AT_AN_END)
            return none;
    return part;
}

static void locate(struct searcher *searcher, struct commit_span span, struct effect change);

/* A branch is set against its own start, as it lacks what the line gained meanwhile. Returns
 * whether the change was found there. If not, adds those of its commits that are not cleared. */
static bool search_branch(struct searcher *searcher, struct suspect *suspect, const char *merge,
                          char *const *ends)
{
    size_t known = searcher->suspects->count;
    TR_AUTO(strings) line = {0};

    searcher->past->line(searcher->past->owner, ends[0], ends[1], &line);

    struct commit_span part = measurable_part(
        searcher, suspect->good,
        (struct commit_span){line.items, 0, line.count ? line.count - 1 : 0, merge});
    struct effect change = {0};

    if (part.first < part.last)
        change = size_up(searcher, line.items[part.first], line.items[part.last], change,
                         suspect->effect.size);

    bool has_it = change.size / suspect->effect.size > 0.5;

    if (has_it && is_real(change))
        locate(searcher, part, change);
    for (size_t i = 1; i < line.count; i++)
        if (has_it || i <= part.first || i > part.last)
            tr_strings_add(&suspect->candidates, line.items[i]);
    return searcher->suspects->count > known;
}

/* Takes over the suspect, and records it, unless a branch that was merged in the gap has it. */
static void blame(struct searcher *searcher, struct commit_span gap, struct suspect suspect)
{
    bool found = false;

    for (size_t at = gap.first + 1; !found && at <= gap.last; at++) {
        TR_AUTO(strings) ends = {0};

        searcher->past->branches(searcher->past->owner, gap.line[at], gap.line[at - 1], &ends);
        for (size_t i = 0; !found && i < ends.count; i += 2)
            found = search_branch(searcher, &suspect, gap.line[at], ends.items + i);
        if (at < gap.last)
            tr_strings_add(&suspect.candidates, gap.line[at]);
        suspect.by_merging = ends.count && !suspect.candidates.count;
    }
    if (found)
        tr_suspect_free(&suspect);
    else
        *TR_PUSH(searcher->suspects->items, searcher->suspects->count) = suspect;
}

static void look_for_rest(struct searcher *searcher, struct commit_span span, struct effect rest)
{
    if (rest.weight == 0 || span.first == span.last || searcher->halvings >= MOST_HALVINGS)
        return;

    struct effect change = size_up(searcher, span.line[span.first], span.line[span.last],
                                   (struct effect){0}, rest.size);

    if (is_real(change) && fabs(change.size) > fabs(rest.size) / 4)
        locate(searcher, span, change);
}

static void locate(struct searcher *searcher, struct commit_span span, struct effect change)
{
    struct commit_span gap = halve(searcher, span, change.size);
    const char *good = span.line[gap.first], *changed = span.line[gap.last];
    struct suspect suspect = {
        .effect = size_up(searcher, good, changed, (struct effect){0}, change.size)};
    bool real = is_real(suspect.effect);
    struct effect rest = real ? tr_unexplained(change, &suspect, 1) : change;

    look_for_rest(searcher, (struct commit_span){span.line, span.first, gap.first, span.merge},
                  rest);
    if (real) {
        suspect.good = tr_copy(good);
        suspect.changed = tr_copy(changed);
        suspect.merge = tr_copy(span.merge);
        blame(searcher, gap, suspect);
    }
    look_for_rest(searcher, (struct commit_span){span.line, gap.last, span.last, span.merge}, rest);
}

bool tr_search(const struct past *past, const char *before, const char *after,
               const struct trial_row *row, struct suspects *suspects)
{
    struct searcher searcher = {past, row, .suspects = suspects};
    TR_AUTO(strings) line = {0};

    tr_strings_add(&searcher.names, row->name);
    past->line(past->owner, before, after, &line);

    /* The row was picked for looking large, so it gets a trial more however sure it seems. */
    struct effect whole = size_up(&searcher, before, after, row->effect, 0);

    if (is_real(whole) && line.count > 1) {
        suspects->whole = whole;
        locate(&searcher, (struct commit_span){line.items, 0, line.count - 1, NULL}, whole);
    }
    tr_strings_free(&searcher.names);
    tr_strings_free(&searcher.unmeasurable);
    free(searcher.failure);
    return !searcher.ended;
}
