/* One case of a paired comparison, as its schedule and its verdict share it. */
#ifndef TR_COMPARE_PAIRED_CASE_H
#define TR_COMPARE_PAIRED_CASE_H

#include "runner/budget.h"
#include "tool/compare/paired.h"

/* Fewer pairs give no useful interval, so a slow case gets these whatever its budget. */
enum { TR_FEWEST_PAIRS = 5 };

/* With this many pairs, a cost that hits one process in five is missed once in a thousand runs. */
enum { TR_PAIRS_FOR_UNCHANGED = 32 };

enum { TR_MOST_PAIRS = 1000 }; /* unless --processes asks for more */

struct paired_case {
    struct program_pair *programs;
    struct case_state *sides[2]; /* one may be NULL */
    struct case_state *latest;   /* the new side, or else the old */
    size_t pairs, long_runs;
    size_t intervals;        /* that it was expected to have, when the error rate was shared out */
    double spent, last_cost; /* on short processes */
    double share;            /* of the error rate, for the test that its verdict comes from */
    double granted;          /* the seconds that it may spend, if more than its own */
    double doubt;            /* when it last finished: half its widest interval, in thresholds */
    bool sampled, finished;  /* it has had all its short processes; it has had all its passes */
    bool clear, reached;     /* an early test settled it; it has finished at least once */
    bool more_long_runs;     /* the last one left its whole cost in question */
    bool brief, in_full;     /* between identical builds: a few pairs settled it, or could not */
    char *output_change;
};

static inline bool tr_can_run(const struct paired_case *the_case)
{
    return the_case->sides[0] && the_case->sides[1] && !the_case->sides[0]->over &&
           !the_case->sides[1]->over;
}

static inline struct budget tr_pair_budget(const struct paired_case *the_case)
{
    return tr_budget_of(the_case->sides, 2, true);
}

/* Whether it may overrun its time, for lack of pairs. */
bool tr_is_stretched(const struct paired *paired, const struct paired_case *the_case);

/* The seconds that a case's pairs may take in all. The first TR_FEWEST_PAIRS run regardless. */
double tr_allowance(const struct paired *paired, const struct paired_case *the_case);

/* forecast.c. A case is taken neither to stop early nor to be granted more time. */
double tr_seconds_left(const struct paired *paired, const struct paired_case *the_case);
double tr_seconds_for_cases(const struct paired *paired); /* the same for them all */
void tr_forecast(struct paired *paired);                  /* sets `planned` and `usual_pair` */
void tr_tell_progress(const struct paired *paired, const struct paired_case *the_case, double left);

/* paired_judge.c */
struct case_sides tr_sides_of(const struct paired_case *the_case);

/* Its rows under the new rules and the old ones, for a test with that share of the error rate. The
 * caller frees them. */
struct comparison tr_rows_so_far(const struct paired *paired, const struct paired_case *the_case,
                                 double share);

#endif
