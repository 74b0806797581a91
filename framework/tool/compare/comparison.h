/* The outcome of comparing two sides, in memory. Ownership and absence are as in results.h. */
#ifndef TR_COMPARE_COMPARISON_H
#define TR_COMPARE_COMPARISON_H

#include "results/outcome.h"

/* From the worst to the most harmless, which is the order that reports use. */
enum verdict {
    VERDICT_FAILED,
    VERDICT_REGRESSED,
    VERDICT_INCONCLUSIVE,
    VERDICT_REMOVED,
    VERDICT_IMPROVED,
    VERDICT_ADDED,
    VERDICT_SKIPPED,
    VERDICT_UNCHANGED,
    VERDICT_COUNT
};
extern const char *const tr_verdict_names[VERDICT_COUNT];

/* The work that a case declared, over its time on each side. */
struct throughput {
    char *unit; /* or NULL if it declared none */
    double old_value, new_value;
};

/* One metric of one case. A case that can't be compared has one row, without a ratio. */
struct change {
    char *name;
    char *label;  /* the new side's, or else the old's, or NULL */
    char *family; /* or NULL */
    char *metric; /* "instrument.metric" */
    char *unit;
    enum tare_better better;
    enum metric_kind kind;
    bool clock; /* the metric is the case's time */
    enum verdict verdict;
    bool fails;    /* this row fails the gate */
    bool advisory; /* this row is shown but can't fail the gate */
    bool output_changed, input_changed;
    bool quiet;     /* both sides rest on undisturbed batches alone */
    bool amortised; /* the values and the ratio are of the whole costs */
    bool same_code; /* the case ran the same machine code on both sides, addresses aside */
    bool brief;     /* the builds are identical, and its interval holds only by itself, at 90% */
    double old_value, new_value;
    struct interval ratio; /* new over old; absent when old is 0, even with a verdict */
    double threshold;      /* 0.02 for 2% */
    double detectable;     /* if inconclusive, the smallest change that the data could have shown */
    size_t pairs;          /* process pairs, in a paired comparison */
    size_t shard;          /* in a merged comparison, from 1; otherwise 0 */
    char *note;            /* a reason or a remark, for a person */
    struct throughput throughput; /* in the row of its time */
    json_t *distribution; /* in a row of a percentile: all of them, as the file has it; or NULL */
    struct functions functions; /* that account for the change, the largest part first */
};

struct side {
    char *label; /* a path or a revision */
    json_t *context;
};

struct comparison {
    bool complete;
    char *method;      /* "paired" or "stored" */
    double confidence; /* that all the intervals hold at once */
    struct side old_side, new_side;
    struct shard shard;
    json_t *shard_contexts; /* in a merged comparison, each shard's new side */
    char *command;          /* that repeats it; or NULL */
    struct strings fail_on, allow;
    struct strings wanted;   /* in a shard, the metrics named: some shard must compare each */
    struct strings missing;  /* evidence that was wanted and is lacking: each fails the gate */
    struct strings warnings; /* why the rows may not mean what they seem to; shown first */
    struct strings notes;    /* what the intervals rest on, and advice */
    json_t *differences; /* the facts that the sides don't share: objects with key, old and new */
    struct change *changes; /* in the suite's order */
    size_t change_count;
};

/* Appends a row with every number absent. The pointer lasts until the next addition. */
struct change *tr_comparison_add(struct comparison *comparison, const char *name,
                                 const char *metric, enum verdict verdict);

void tr_comparison_add_difference(struct comparison *comparison, const char *key,
                                  const char *before, const char *after);

/* Adds to a row's note. */
void tr_remark(struct change *change, const char *format, ...) TARE_PRINTF_(2, 3);

bool tr_has_moved(const struct change *change);    /* it regressed or improved */
bool tr_was_compared(const struct change *change); /* it has a value on both sides */

/* A row is in grave doubt if it gates, is inconclusive, and can't rule out harm of this many times
 * its threshold. */
enum { TR_GRAVE_DOUBT = 5 };
bool tr_is_in_grave_doubt(const struct change *change);

/* Whether any row was compared and has a direction, even if its threshold is off. */
bool tr_any_can_gate(const struct change *changes, size_t count);

/* The cause, if the comparison never began, as after a failed build. Otherwise NULL. */
const char *tr_why_not_compared(const struct comparison *comparison);

enum outcome tr_comparison_outcome(const struct comparison *comparison);

/* The rows, worst first. The caller frees the array. */
const struct change **tr_comparison_ranked(const struct comparison *comparison);

/* The worst row that fails the gate; or else the one that moved furthest the wrong way, of those
 * that could have failed it; or else NULL. */
const struct change *tr_comparison_worst(const struct comparison *comparison);

/* Counts the rows that can fail the gate, by verdict. */
struct tally {
    size_t verdicts[VERDICT_COUNT];
    size_t outputs_changed;
    size_t advisory, worse; /* the other rows, and how many of those regressed */
};
struct tally tr_comparison_tally(const struct comparison *comparison);

void tr_change_free(struct change *change);
void tr_comparison_free(struct comparison *comparison);

#endif
