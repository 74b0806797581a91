/* The gate's rules: which metrics count, how far each may move, and what else fails. */
#ifndef TR_COMPARE_RULES_H
#define TR_COMPARE_RULES_H

#include "base/error.h"
#include "base/text.h"

struct threshold {
    char *metric, *glob; /* NULL matches all */
    double limit;        /* a fraction; infinite for "off" */
};

/* Starts zeroed. */
struct rules {
    struct threshold *thresholds; /* the last that matches wins */
    size_t threshold_count;
    struct strings metrics, fail_on, allow;
};

/* Each sets a struct rules from a flag's value: "[METRIC][@GLOB]=2%" or just "2%"; a list of
 * metrics; of verdicts. */
bool tr_rules_add_threshold(void *rules, const char *text, struct error *error);
bool tr_rules_add_metrics(void *rules, const char *list, struct error *error);
bool tr_rules_add_fail_on(void *rules, const char *list, struct error *error);
bool tr_rules_add_allow(void *rules, const char *list, struct error *error);

char *tr_unquote(char *text); /* strips outer space and quotes, in place */

/* Makes a pattern that is this case's name match as plain text, and not as a glob. Call it with
 * each case's name before judging. */
void tr_rules_quote_name(struct rules *rules, const char *name);

bool tr_rules_equal(const struct rules *a, const struct rules *b);

/* The threshold that the rules give, or NaN if they give none. */
double tr_rules_limit(const struct rules *rules, const char *name, const char *metric);

/* Adds the metrics that the rules name for a case; or for any case, if `name` is NULL. */
void tr_rules_metrics(const struct rules *rules, const char *name, struct strings *metrics);

void tr_rules_free(struct rules *rules);

#endif
