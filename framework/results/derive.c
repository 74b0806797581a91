/* Derives ratios from counted metrics, sample by sample. */
#include "results/derive.h"

#include "base/memory.h"
#include "base/number.h"
#include "os/design.h"
#include "results/amortise.h"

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

/* Without `bottom`, every value is divided by `amount`. Series that can't be paired give none. */
static struct series divide(const struct rule *rule, const struct series *top,
                            const struct series *bottom, double amount)
{
    struct series ratios = {0};

    if (bottom && bottom->count != top->count)
        return ratios;

    TR_AUTOFREE double *values = tr_alloc(top->count, sizeof *values);

    for (size_t i = 0; i < top->count; i++)
        values[i] = tr_shorten(apply(rule, top->values[i], bottom ? bottom->values[i] : amount));
    for (size_t i = 0, start = 0; i < top->processes; start = top->ends[i++])
        tr_series_add(&ratios, values + start, top->ends[i] - start);
    return ratios;
}

static void fill(struct metric *made, const struct rule *rule, const struct metric *top,
                 const struct metric *bottom, double amount)
{
    double ratio = apply(rule, top->summary.median, bottom ? bottom->summary.median : amount);

    made->samples = divide(rule, &top->samples, bottom ? &bottom->samples : NULL, amount);
    made->bursts = divide(rule, &top->bursts, bottom ? &bottom->bursts : NULL, amount);
    made->turns = divide(rule, &top->turns, bottom ? &bottom->turns : NULL, amount);
    made->wholes = divide(rule, &top->wholes, bottom ? &bottom->wholes : NULL, amount);
    /* One ratio with no interval is then all that is known. */
    if (!made->samples.count)
        tr_series_add(&made->samples, &ratio, 1);
    made->summary = tr_summarise(&made->samples);
    if (isfinite(top->amortised) || (bottom && isfinite(bottom->amortised)))
        tr_metric_amortise(made);
}

static bool is_scaled(const struct metric *metric)
{
    return metric && metric->time_running < metric->time_enabled;
}

static char *why_not(const struct rule *rule, const struct metric *top, const struct metric *bottom)
{
    bool rate = rule->form == MISS_RATE || rule->form == HIT_RATE;

    if (bottom->summary.median <= 0 && !why_misnamed(bottom))
        return tr_format("%s is zero", rule->bottom);
    if (rate && top->summary.median > bottom->summary.median && !why_misnamed(bottom))
        return tr_format("%s exceeds %s: they don't count the same accesses here", rule->top,
                         rule->bottom);
    return tr_copy(why_misnamed(bottom));
}

/* `top` is a copy, as adding a metric moves the array. */
static void derive(struct result *result, const struct rule *rule, struct metric top, double amount)
{
    const struct metric *bottom =
        rule->bottom ? tr_result_metric(result, top.instrument, rule->bottom) : NULL;

    if (rule->bottom ? !bottom || !isfinite(bottom->summary.median) : !(amount > 0))
        return;

    struct metric *made = tr_result_add_metric(
        result, top.instrument, rule->name,
        rule->form == MISS_RATE || rule->form == HIT_RATE ? "%" : "", rule->better,
        bottom && bottom->kind > top.kind ? bottom->kind : top.kind);

    bottom = bottom ? tr_result_metric(result, top.instrument, rule->bottom) : NULL;

    const struct metric *scaled = is_scaled(&top) ? &top : is_scaled(bottom) ? bottom : NULL;

    made->estimated = top.estimated;
    made->time_enabled = scaled ? scaled->time_enabled : 0;
    made->time_running = scaled ? scaled->time_running : 0;
    made->reason = bottom ? why_not(rule, &top, bottom) : NULL;
    if (!made->reason)
        fill(made, rule, &top, bottom, amount);
}

void tr_derive_metrics(struct result *result, double bytes, double items)
{
    size_t counted = result->metric_count;

    for (const struct rule *rule = rules; rule < rules + TR_COUNT(rules); rule++) {
        for (size_t i = 0; i < counted; i++) {
            const struct metric *top = &result->metrics[i];

            if (tr_same(top->name, rule->top) && isfinite(top->summary.median) &&
                !tr_result_metric(result, top->instrument, rule->name))
                derive(result, rule, *top, rule->form == PER_BYTE ? bytes : items);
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
