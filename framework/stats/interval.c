/* Confidence intervals, and the distributions behind them. */
#include "stats/interval.h"

#include "base/memory.h"
#include "stats/order.h"

#include <math.h>

/* The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22). */
static double incomplete_beta(double a, double b, double x)
{
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(b, a, 1 - x);

    double upper = 1, lower = 0, fraction = 1;

    for (int term = 1; term < 2000; term++) {
        double m = floor(term / 2.0);
        double step = term % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                               : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));

        lower = 1 / (1 + step * lower);
        upper = 1 + step / upper;
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-14)
            break;
    }
    return exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x)) / a / fraction;
}

/* Newton's method on the logarithm of the tail, as a function of log t. That curve is concave, so a
 * guess that is too high falls to the root without overshooting, and one that is too low is too
 * high after one step. */
double tr_student_t(double freedom, double alpha)
{
    double scale = lgamma((freedom + 1) / 2) - lgamma(freedom / 2) - log(freedom * M_PI) / 2;
    double t = sqrt(-2 * log(alpha));

    for (int i = 0; i < 100; i++) {
        double tail = incomplete_beta(freedom / 2, 0.5, freedom / (freedom + t * t));
        double density = 2 * exp(scale - (freedom + 1) / 2 * log1p(t * t / freedom));
        double step = log(tail / alpha) * tail / (density * t);

        t *= exp(step);
        if (fabs(step) < 1e-11)
            break;
    }
    return t;
}

static struct interval around(double estimate, double squared_error, double freedom, double alpha)
{
    double half = squared_error > 0 ? tr_student_t(freedom, alpha) * sqrt(squared_error)
                                    : squared_error; /* 0 or NaN */

    return (struct interval){estimate, estimate - half, estimate + half};
}

struct interval tr_mean_interval(const double *values, size_t count, double alpha)
{
    return around(tr_mean(values, count), tr_variance(values, count) / (double)count,
                  (double)count - 1, alpha);
}

/* The rank, counted from 1 at each end of the sorted values, of the bounds for their median; or 0
 * if even the least and the greatest value would miss it too often. */
static size_t median_rank(size_t count, double alpha)
{
    double log_chance = -(double)count * M_LN2, tail = 0;
    size_t rank = 0;

    while ((tail += exp(log_chance)) <= alpha / 2) {
        log_chance += log((double)(count - rank) / (double)(rank + 1));
        rank++;
    }
    return rank;
}

struct interval tr_median_interval(const double *values, size_t count, double alpha)
{
    TR_AUTOFREE double *sorted = tr_sorted(values, count);
    double median = tr_quantile(sorted, count, 0.5);
    struct interval interval = {median, NAN, NAN};
    size_t rank = median_rank(count, alpha);

    if (rank) {
        interval.low = sorted[rank - 1];
        interval.high = sorted[count - rank];
    } else if (count > 1) {
        struct interval student = tr_mean_interval(sorted, count, alpha);

        interval.low = fmin(student.low, sorted[0]);
        interval.high = fmax(student.high, sorted[count - 1]);
    }
    return interval;
}

/* As median_rank, but among the averages below, for ranks that count as at most `cap`. Past a few
 * dozen values the normal curve approximates the distribution. Its tails are heavier, so the
 * interval errs on the wide side. */
static size_t signed_rank(size_t count, size_t cap, double alpha)
{
    enum { MOST_EXACT = 48 };
    double ways[MOST_EXACT * (MOST_EXACT + 1) / 4 + 1] = {1}, squares = 0, tail = 0;
    size_t total = 0, rank = 0;

    for (size_t i = 1; i <= count; i++) {
        size_t score = i < cap ? i : cap;

        total += score;
        squares += (double)(score * score);
        for (size_t sum = TR_COUNT(ways) - 1; count <= MOST_EXACT && sum >= score; sum--)
            ways[sum] += ways[sum - score];
    }
    if (count > MOST_EXACT)
        return (size_t)fmax(((double)total - tr_student_t(TR_NORMAL, alpha) * sqrt(squares)) / 2,
                            1);
    while (rank < total / 2 && (tail += ways[rank]) <= ldexp(alpha / 2, (int)count))
        rank++;
    return rank;
}

/* The test's statistic steps at the averages of two values that are fewer than `cap` places apart
 * (Bauer, 1972). */
struct interval tr_centre_interval(const double *values, size_t count, double alpha)
{
    enum { MOST_VALUES = 2000 }; /* the averages grow with the square */
    size_t total = 0, cap = (count + 1) / 2;

    if (count > MOST_VALUES)
        return tr_median_interval(values, count, alpha);

    TR_AUTOFREE double *ordered = tr_sorted(values, count);
    TR_AUTOFREE double *averages = tr_alloc(count * cap, sizeof *averages);

    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < i + cap && j < count; j++)
            averages[total++] = (ordered[i] + ordered[j]) / 2;

    TR_AUTOFREE double *sorted = tr_sorted(averages, total);
    double centre = tr_quantile(sorted, total, 0.5);
    size_t rank = signed_rank(count, cap, alpha);

    return rank ? (struct interval){centre, sorted[rank - 1], sorted[total - rank]}
                : tr_mean_interval(values, count, alpha);
}

struct trimmed {
    double mean, squared_error, freedom;
};

static struct trimmed trim(const double *values, size_t count)
{
    TR_AUTOFREE double *sorted = tr_sorted(values, count);
    size_t cut = count / 5, kept = count - 2 * cut;
    struct trimmed trimmed = {tr_mean(sorted + cut, kept), NAN, (double)kept - 1};

    for (size_t i = 0; i < cut; i++) {
        sorted[i] = sorted[cut];
        sorted[count - 1 - i] = sorted[count - 1 - cut];
    }
    if (kept > 1)
        trimmed.squared_error =
            tr_variance(sorted, count) * (double)(count - 1) / ((double)kept * trimmed.freedom);
    return trimmed;
}

struct interval tr_difference_interval(const double *a, size_t a_count, const double *b,
                                       size_t b_count, double alpha)
{
    struct trimmed x = trim(a, a_count), y = trim(b, b_count);
    double total = x.squared_error + y.squared_error, share = x.squared_error / total;
    double freedom = 1 / (share * share / x.freedom + (1 - share) * (1 - share) / y.freedom);

    return around(y.mean - x.mean, total, freedom, alpha);
}

struct interval tr_exp_interval(struct interval logs)
{
    return (struct interval){exp(logs.estimate), exp(logs.low), exp(logs.high)};
}

struct interval tr_widen_to(struct interval interval, double value)
{
    return (struct interval){interval.estimate, value < interval.low ? value : interval.low,
                             value > interval.high ? value : interval.high};
}
