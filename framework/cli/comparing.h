/* What `tare compare` and `tare diff` share: their flags, and the steps from sides to exit code. */
#ifndef TR_COMPARING_H
#define TR_COMPARING_H

#include "cli/flags.h"

/* One side of a paired comparison. All is borrowed. */
struct contender {
    const char *label; /* for people: a path or a revision */
    /* The same program in one or more layouts, as absolute paths. Both sides have equally many,
     * except that an old side with no benchmarks has none. */
    const struct strings *executables;
    const char *folder; /* where its workers run, or NULL for here */
    const char *commit; /* or NULL if unknown */
    bool dirty;
};

struct comparing;

struct comparing *tr_comparing_new(void);
void tr_comparing_free(struct comparing *comparing);

/* Fills the first TR_COMPARING_GROUPS of `groups` with the run, gate and output flags. */
enum { TR_COMPARING_GROUPS = 4 };
void tr_comparing_flags(struct comparing *comparing, struct flag_group *groups);

/* After parsing and before any work: reads the gate's rules and checks the output paths. */
bool tr_comparing_prepare(struct comparing *comparing, struct error *error);

/* Measures the sides against each other, passing `arguments` to their executables. It prints and
 * writes the outcome, and returns the exit code. The caller has called tr_catch_interrupts. */
int tr_comparing_run(struct comparing *comparing, const struct contender *old_side,
                     const struct contender *new_side, const struct strings *arguments);

/* The same for two stored files. */
int tr_comparing_files(struct comparing *comparing, const char *old_path, const char *new_path);

#endif
