/* Measures every case once, and the doubtful ones again until one has surely changed. */
#include "tool/history/pick.h"

#include "base/memory.h"
#include "tool/compare/judge.h"

#include <math.h>

enum { MOST_TRIALS = 8 };

/* For each look at all the rows. A false start is caught later, so it costs only time. */
static const double pick_alpha = 0.01;

/* An error below this makes a change no easier to follow, so the larger change wins. */
static const double negligible_error = 0.002;

static double clarity(const struct trial_row *row)
{
    return fabs(row->effect.size) / hypot(tr_effect_error(row->effect), negligible_error);
}

static int clearest_first(const void *a, const void *b)
{
    return (clarity(a) < clarity(b)) - (clarity(a) > clarity(b));
}

/* At the last look, a sure change that may be as large as its threshold will do. */
static void sort_out(struct pick *pick, const struct trial_row *row, bool last)
{
    double alpha = pick_alpha / (double)pick->compared;
    enum verdict verdict =
        tr_verdict(tr_effect_ratio(row->effect, alpha), row->threshold, TARE_LOWER);

    if (verdict == VERDICT_UNCHANGED)
        return;
    if (verdict != VERDICT_INCONCLUSIVE || (last && tr_effect_is_real(row->effect, alpha)))
        tr_trial_add(&pick->changed, row);
    else
        tr_trial_add(&pick->doubtful, row);
}

static bool try_again(const struct past *past, const char *before, const char *after,
                      struct pick *pick, bool last)
{
    TR_AUTO(trial) earlier = pick->doubtful, trial = {0};
    TR_AUTO(strings) names = {0};

    pick->doubtful = (struct trial){0};
    for (size_t i = 0; i < earlier.count; i++)
        tr_strings_add_once(&names, earlier.rows[i].name);

    bool ok = past->measure(past->owner, before, after, &names, &trial);

    for (struct trial_row *row = earlier.rows; row < earlier.rows + earlier.count; row++) {
        const struct trial_row *more = tr_trial_find(&trial, row->name, row->metric);

        if (more)
            row->effect = tr_effect_pool(row->effect, more->effect);
        sort_out(pick, row, last);
    }
    return ok;
}

bool tr_pick(const struct past *past, const char *before, const char *after, struct pick *pick)
{
    TR_AUTO(trial) first = {0};
    bool ok = past->measure(past->owner, before, after, &(struct strings){0}, &first);

    pick->compared = first.count;
    pick->failure = tr_copy(first.failure);
    for (size_t i = 0; i < first.count; i++)
        sort_out(pick, &first.rows[i], false);
    for (size_t trials = 2;
         ok && trials <= MOST_TRIALS && pick->doubtful.count && !pick->changed.count; trials++)
        ok = try_again(past, before, after, pick, trials == MOST_TRIALS);
    if (pick->changed.count)
        qsort(pick->changed.rows, pick->changed.count, sizeof *pick->changed.rows, clearest_first);
    return ok;
}

void tr_pick_free(struct pick *pick)
{
    tr_trial_free(&pick->changed);
    tr_trial_free(&pick->doubtful);
    free(pick->failure);
}
