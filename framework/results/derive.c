/* Derives ratios from counted metrics, sample by sample. */
#include "results/derive.h"

#include "base/memory.h"
#include "os/design.h"
#include "results/amortise.h"
#include "stats/order.h"

#include <math.h>

enum form { PLAIN, MISS_RATE, HIT_RATE, PER_THOUSAND, PER_BYTE, PER_ITEM };

static const struct rule {
    const char *name, *top, *bottom;
    enum form form;
    enum tare_better better;
} rules[] = {
    {"ipc", "instructions", "cycles", PLAIN, TARE_HIGHER},
    {"cpi", "cycles", "instructions", PLAIN, TARE_LOWER},
    {"branch-miss-rate", "branch-misses", "branches", MISS_RATE, TARE_LOWER},
    {"branch-hit-rate", "branch-misses", "branches", HIT_RATE, TARE_HIGHER},
    {"l1d-miss-rate", "L1-dcache-load-misses", "L1-dcache-loads", MISS_RATE, TARE_LOWER},
    {"l1d-hit-rate", "L1-dcache-load-misses", "L1-dcache-loads", HIT_RATE, TARE_HIGHER},
    {"l1i-miss-rate", "L1-icache-load-misses", "L1-icache-loads", MISS_RATE, TARE_LOWER},
    {"l1i-hit-rate", "L1-icache-load-misses", "L1-icache-loads", HIT_RATE, TARE_HIGHER},
    {"llc-miss-rate", "LLC-load-misses", "LLC-loads", MISS_RATE, TARE_LOWER},
    {"cache-miss-rate", "cache-misses", "cache-references", MISS_RATE, TARE_LOWER},
    {"dtlb-miss-rate", "dTLB-load-misses", "dTLB-loads", MISS_RATE, TARE_LOWER},
    {"branch-mpki", "branch-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"l1d-mpki", "L1-dcache-load-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"l1i-mpki", "L1-icache-load-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"llc-mpki", "LLC-load-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"cache-mpki", "cache-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"dtlb-mpki", "dTLB-load-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"itlb-mpki", "iTLB-load-misses", "instructions", PER_THOUSAND, TARE_LOWER},
    {"cycles-per-byte", "cycles", NULL, PER_BYTE, TARE_LOWER},
    {"cycles-per-item", "cycles", NULL, PER_ITEM, TARE_LOWER},
};

/* Linux gives these names to events that count something else, so no rate is made of them. */
static const struct misnomer {
    enum cpu_design design;
    const char *event, *reason;
} misnomers[] = {
    {AMD_ZEN, "dTLB-loads",
     "on AMD Zen, dTLB-loads counts only what missed the first TLB\n  use dtlb-mpki"},
    {AMD_ZEN, "L1-icache-loads", "on AMD Zen, no event counts that cache's loads correctly"},
};

/* Or NULL. The design is asked for last, as that is slow in a VM. */
static const char *why_misnamed(const struct metric *metric)
{
    for (const struct misnomer *item = misnomers; item < misnomers + TR_COUNT(misnomers); item++)
        if (tr_same(metric->instrument, "perf") && tr_same(metric->name, item->event) &&
            tr_cpu_design() == item->design)
            return item->reason;
    return NULL;
}

/* NaN, which a series leaves out, if there is nothing to divide by. */
static double apply(const struct rule *rule, double top, double bottom)
{
    double ratio = bottom > 0 ? top / bottom : NAN;

    switch (rule->form) {
    case MISS_RATE:
        return 100 * ratio;
    case HIT_RATE:
        return 100 * (1 - ratio);
    case PER_THOUSAND:
        return 1000 * ratio;
    default:
        return ratio;
    }
}

/* Without `bottom`, every sample is divided by `amount`. */
static struct series divide(const struct rule *rule, const struct metric *top,
                            const struct metric *bottom, double amount)
{
    struct series ratios = {0};

    if (!top->samples.count || (bottom && bottom->samples.count != top->samples.count)) {
        /* The samples can't be paired, so one ratio with no interval is all that is known. */
        double ratio = apply(rule, top->summary.median, bottom ? bottom->summary.median : amount);

        tr_series_add(&ratios, &ratio, 1);
        return ratios;
    }

    double *values = tr_alloc(top->samples.count, sizeof *values);

    for (size_t i = 0; i < top->samples.count; i++)
        values[i] =
            apply(rule, top->samples.values[i], bottom ? bottom->samples.values[i] : amount);
    for (size_t i = 0, start = 0; i < top->samples.processes; start = top->samples.ends[i++])
        tr_series_add(&ratios, values + start, top->samples.ends[i] - start);
    free(values);
    return ratios;
}

static struct series divide_wholes(const struct rule *rule, const struct metric *top,
                                   const struct metric *bottom, double amount)
{
    struct series ratios = {0};

    for (size_t i = 0; i < top->wholes.count && (!bottom || i < bottom->wholes.count); i++) {
        double ratio =
            apply(rule, top->wholes.values[i], bottom ? bottom->wholes.values[i] : amount);

        tr_series_add(&ratios, &ratio, 1);
    }
    return ratios;
}

static bool is_scaled(const struct metric *metric)
{
    return metric && metric->time_running < metric->time_enabled;
}

static void derive(struct result *result, const struct rule *rule, const struct metric *top,
                   double amount)
{
    const struct metric *bottom =
        rule->bottom ? tr_result_metric(result, top->instrument, rule->bottom) : NULL;
    const struct metric *scaled = is_scaled(top) ? top : is_scaled(bottom) ? bottom : NULL;
    bool rate = rule->form == MISS_RATE || rule->form == HIT_RATE;
    bool rare = isfinite(top->amortised) || (bottom && isfinite(bottom->amortised));
    struct metric made = {.estimated = top->estimated, .period = top->period};

    if (rule->bottom ? !bottom || !isfinite(bottom->summary.median) : !(amount > 0))
        return;

    const char *misnamed = bottom ? why_misnamed(bottom) : NULL;

    if (misnamed)
        made.reason = tr_copy(misnamed);
    else if (bottom && bottom->summary.median <= 0)
        made.reason = tr_format("%s is zero", rule->bottom);
    else if (bottom && rate && top->summary.median > bottom->summary.median)
        made.reason = tr_format("%s exceeds %s: they don't count the same accesses here", rule->top,
                                rule->bottom);
    else
        made.samples = divide(rule, top, bottom, amount);
    if (!made.reason)
        made.wholes = divide_wholes(rule, top, bottom, amount);
    if (scaled) {
        made.time_enabled = scaled->time_enabled;
        made.time_running = scaled->time_running;
    }

    /* This moves the array that `top` and `bottom` are in. */
    struct metric *metric =
        tr_result_add_metric(result, top->instrument, rule->name, rate ? "%" : "", rule->better);

    metric->reason = made.reason;
    metric->samples = made.samples;
    metric->wholes = made.wholes;
    metric->period = made.period;
    metric->estimated = made.estimated;
    metric->time_enabled = made.time_enabled;
    metric->time_running = made.time_running;
    metric->summary = tr_summarise(&made.samples);

    double whole = tr_median(made.wholes.values, made.wholes.count);

    metric->amortised =
        rare && fabs(whole / metric->summary.median - 1) > TR_COUNT_MARGIN ? whole : NAN;
}

void tr_derive_metrics(struct result *result, double bytes, double items)
{
    size_t counted = result->metric_count;

    for (const struct rule *rule = rules; rule < rules + TR_COUNT(rules); rule++) {
        for (size_t i = 0; i < counted; i++) {
            const struct metric *top = &result->metrics[i];

            if (tr_same(top->name, rule->top) && isfinite(top->summary.median) &&
                !tr_result_metric(result, top->instrument, rule->name))
                derive(result, rule, top, rule->form == PER_BYTE ? bytes : items);
        }
    }
}

void tr_add_sources(const char *name, struct strings *sources)
{
    const struct rule *rule = rules;

    while (rule < rules + TR_COUNT(rules) && !tr_same(rule->name, name))
        rule++;
    tr_strings_add_all(sources, rule < rules + TR_COUNT(rules) ? TR_WORDS(rule->top, rule->bottom)
                                                               : TR_WORDS(name));
}
