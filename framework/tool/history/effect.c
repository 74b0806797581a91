/* Pools ratios by the inverse of their variance, so that a disturbed moment counts for little. */
#include "tool/history/effect.h"

#include <math.h>

/* A change from or to 0 counts as this far, and an exact count as this sure. */
static const double farthest = 30, least_error = 1e-6;

static double bounded_log(double ratio)
{
    return fmin(log(fmax(ratio, exp(-farthest))), farthest);
}

struct effect tr_effect_of(struct interval ratio, size_t count, double alpha)
{
    if (isnan(ratio.estimate) || isnan(ratio.low) || isnan(ratio.high))
        return (struct effect){0};

    double freedom = fmax((double)count - 1, 1);
    double half = (bounded_log(ratio.high) - bounded_log(ratio.low)) / 2;
    double error = fmax(half / tr_student_t(freedom, alpha), least_error);

    return (struct effect){bounded_log(ratio.estimate), 1 / (error * error), freedom};
}

struct effect tr_effect_pool(struct effect a, struct effect b)
{
    double weight = a.weight + b.weight;

    if (a.weight == 0 || b.weight == 0)
        return a.weight == 0 ? b : a;
    /* The freedom is Welch and Satterthwaite's. */
    return (struct effect){(a.weight * a.size + b.weight * b.size) / weight, weight,
                           weight * weight /
                               (a.weight * a.weight / a.freedom + b.weight * b.weight / b.freedom)};
}

double tr_effect_error(struct effect effect)
{
    return effect.weight > 0 ? 1 / sqrt(effect.weight) : INFINITY;
}

struct interval tr_effect_ratio(struct effect effect, double alpha)
{
    if (effect.weight == 0)
        return (struct interval){NAN, NAN, NAN};

    double half = tr_student_t(effect.freedom, alpha) * tr_effect_error(effect);

    return (struct interval){exp(effect.size), exp(effect.size - half), exp(effect.size + half)};
}

bool tr_effect_is_real(struct effect effect, double alpha)
{
    struct interval ratio = tr_effect_ratio(effect, alpha);

    return ratio.low > 1 || ratio.high < 1;
}

bool tr_effect_is_exact(struct effect effect)
{
    return tr_effect_error(effect) < 10 * least_error;
}

bool tr_effect_involves_zero(struct effect effect)
{
    return fabs(effect.size) > farthest - 1;
}
