/* Gives verdicts: on a change, and on a case. */
#ifndef TR_COMPARE_JUDGE_H
#define TR_COMPARE_JUDGE_H

#include "tool/compare/comparison.h"
#include "tool/compare/rules.h"

/* The chance that any interval of a comparison misses, however many cases it has. */
#define TR_SUITE_ALPHA 0.02

/* One case on two sides. Either result may be NULL. */
struct case_sides {
    const char *name;
    const struct result *before, *after;
    bool paired;
    bool in_turns;    /* its time's turns are the CPU times of a command that took turns */
    bool counted;     /* before it is measured: Callgrind is going to count it */
    bool same_link;   /* two stored runs are of one build, or each across layouts */
    bool two_scopes;  /* one run counted a thread, and the other its whole process */
    bool imported[2]; /* a side is Google Benchmark's, whose values are those of long runs */
    size_t layouts;
    double alpha, long_run_alpha; /* the second is for a pair's long runs */
    const char *output_change;    /* how its output changed, or NULL */
};

enum verdict tr_verdict(struct interval ratio, double threshold, enum tare_better better);

/* Whether more data could hardly change a row: its interval is clear of the threshold. */
bool tr_is_settled(const struct change *change);

/* The threshold for a metric that the rules give none. */
double tr_default_threshold(enum metric_kind kind, bool paired);

/* How many intervals a case brings, each of which takes an equal share of TR_SUITE_ALPHA. A paired
 * case is counted before it is measured, so each metric that gates it is taken to be there. */
size_t tr_count_intervals(const struct rules *rules, const struct case_sides *sides);

/* Adds a case's rows. */
void tr_judge_case(struct comparison *comparison, const struct rules *rules,
                   const struct case_sides *sides);

#endif
