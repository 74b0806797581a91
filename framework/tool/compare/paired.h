/* Compares two programs by running them side by side. It prints nothing, and may be used often. */
#ifndef TR_COMPARE_PAIRED_H
#define TR_COMPARE_PAIRED_H

#include "runner/program.h"
#include "tool/compare/judge.h"

/* What to run for one side. All is borrowed. */
struct side_program {
    const char *label; /* for people: a path or a revision */
    /* The same program in one or more layouts. Both sides have equally many, except that an old
     * side with no benchmarks has none. */
    const struct strings *executables;
    const char *folder; /* where its workers run, or NULL for here */
    const char *commit; /* or NULL if unknown */
    bool dirty;
};

/* Starts zeroed, but for the rules. */
struct paired {
    const struct rules *rules;
    const char *labels[2];
    struct program before, after;

    struct paired_case *cases;
    size_t case_count;
    struct shard shard;
    double alpha; /* for each interval */
    bool in_common, complete;
};

/* Surveys the old and the new side, which get `arguments`, and picks the cases. It adds to
 * `options` the instruments that the rules need. Free `paired` either way. */
enum fault tr_paired_open(struct paired *paired, const struct side_program *sides,
                          const struct strings *arguments, struct run_options *options,
                          struct error *error);

/* The picking alone. It returns how many cases all shards have together. */
size_t tr_paired_choose(struct paired *paired);

/* Measures until every verdict is clear, the time is spent, or the run is interrupted. */
void tr_paired_run(struct paired *paired);

/* Replaces `comparison` with what has been measured so far. */
void tr_paired_judge(struct paired *paired, struct comparison *comparison);

void tr_paired_free(struct paired *paired);

#endif
