/* Compares programs by running them side by side. It prints nothing, and may be used often. */
#ifndef TR_COMPARE_PAIRED_H
#define TR_COMPARE_PAIRED_H

#include "runner/program.h"
#include "tool/compare/judge.h"

/* What to run for one side. All is borrowed. */
struct side_program {
    const char *label; /* for people: a path or a revision */
    const char *name;  /* of the executable, unique among those compared */
    /* The same program in one or more layouts. Both sides have equally many, except that a side
     * that lacks the program has none. */
    const struct strings *executables;
    struct linker linker;
    const struct strings *harness; /* as in struct program */
    const char *built;             /* the executable that the layouts are links of; or NULL */
    const char *const *libraries;  /* the paths of its own shared libraries; or NULL */
    const char *folder;            /* where its workers run, or NULL for here */
    const char *sources; /* the folder that its debug information starts from, or NULL for here */
    const char *copy;    /* the folder in which `sources` really lies, if tare built it; or NULL */
    const char *commit;  /* or NULL if unknown */
    bool dirty;
    json_t *facts; /* what its build knows of the context, better than its survey; or NULL */
    bool doubtful; /* as in struct program */
    /* Given `owner`, it may put a better cause in the error of a failed survey. Or NULL. */
    void (*explain)(const void *owner, struct error *error);
    const void *owner;
    /* Called if the program has no cases, which is then left out. If NULL, that is a fault. */
    void (*if_empty)(const char *format, ...) TARE_PRINTF_(1, 2);
};

/* One benchmark executable, old and new. */
struct program_pair {
    struct side_program given[2];
    struct program sides[2];
    struct strings built[2]; /* what identical builds run, in place of their layouts */
    bool identical;
    size_t files_compared; /* how many the sides had loaded when that was found */
};

/* Starts zeroed, but for the rules and the budget. */
struct paired {
    struct rules *rules;
    struct rules *old_rules; /* the old side's own, if they differ; or NULL */
    const char *rules_path;
    double budget; /* seconds for all the measuring, or 0 for no limit */
    const struct run_options *options;
    struct program_pair *programs;
    size_t program_count;

    struct paired_case *cases;
    size_t case_count;
    struct shard shard;
    double alpha;          /* for each interval */
    double planned, spent; /* seconds of measuring */
    double usual_pair;     /* the seconds that a pair took in the pilot, on average; or 0 */
    bool in_common, complete, hurried; /* the last: the budget has cut each case's time */
};

/* Surveys the old and the new side of `count` programs, which get `arguments`, and picks the cases.
 * It adds to `options` the instruments that the rules need. Free `paired` either way. */
enum fault tr_paired_open(struct paired *paired, struct side_program (*sides)[2], size_t count,
                          const struct strings *arguments, struct run_options *options,
                          struct error *error);

/* The survey of one side alone. Free `program` either way. */
enum fault tr_side_open(struct program *program, const struct side_program *side,
                        const struct strings *arguments, const struct run_options *options,
                        struct error *error);

/* The part of tr_paired_open that picks the cases. Returns how many all shards have together. */
size_t tr_paired_choose(struct paired *paired);

/* Cuts the time of each case, unless that was given, until all fit the budget; and sets `planned`.
 */
void tr_paired_fit(struct paired *paired, struct run_options *options);

/* About how long the links of so many layouts take. */
double tr_linking_seconds(const struct paired *paired, size_t layouts);

/* Runs the first pairs of a few cases from all over the suite, and corrects `planned` by what they
 * took. They count towards the run, which may also begin without them. */
void tr_paired_pilot(struct paired *paired);

/* Measures until every verdict is clear, the time is spent, or the run is interrupted. */
void tr_paired_run(struct paired *paired);

/* Replaces `comparison` with what has been measured so far. */
void tr_paired_judge(struct paired *paired, struct comparison *comparison);

void tr_paired_free(struct paired *paired);

#endif
