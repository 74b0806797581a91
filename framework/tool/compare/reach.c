/* Looks far in the first pairs, and in later ones only if those gave a reason to. */
#include "tool/compare/reach.h"

#include "results/amortise.h"
#include "stats/spikes.h"

#include <math.h>

/* The first pairs look for rare costs over this share of the budget, and a few more if those
 * disagree. If they find one that gates, all further pairs look, and for longer, to size it. */
static const double reach_per_budget = 1 / 50.0, sizing_reaches = 3;
enum { MOST_FINDING_PAIRS = 8 };

/* A cost that is too small for a spike shows only in samples, and brief pairs could all end before
 * it comes. So the first pairs sample over the reach, and further ones while the sides' means stand
 * differently to their medians. */
enum { COVERING_PAIRS = 6 };
static const double covering_gap = 0.02;

double tr_paired_reach(double budget)
{
    return reach_per_budget * budget;
}

static double mean_excess(const struct case_state *side)
{
    const struct metric *manual = tr_result_metric(&side->measured, "manual", "time");
    const struct metric *time = manual ? manual : tr_result_metric(&side->measured, "wall", "time");
    double sum = 0;

    for (size_t i = 0, count; time && i < time->samples.processes; i++) {
        const double *values = tr_series_process(&time->samples, i, &count);

        sum += log(tr_ordinary_excess(values, count));
    }
    return time ? sum / (double)time->samples.processes : NAN;
}

void tr_plan_reach(struct reach_state *state, struct case_state *const sides[2], size_t pairs,
                   double budget, struct round *round)
{
    bool split =
        tr_may_have_rare_cost(&sides[0]->measured) || tr_may_have_rare_cost(&sides[1]->measured);
    bool finding = pairs < (split ? MOST_FINDING_PAIRS : TR_ENOUGH_VOTES);

    if (!state->covered && state->coverings >= COVERING_PAIRS)
        state->covered = !(fabs(mean_excess(sides[1]) - mean_excess(sides[0])) > covering_gap);
    round->sizing = state->sizing;
    round->reach = (state->sizing ? sizing_reaches : finding) * tr_paired_reach(budget);
    round->cover = state->covered || state->brief ? 0 : tr_paired_reach(budget);
    state->coverings += round->cover > 0;
}
