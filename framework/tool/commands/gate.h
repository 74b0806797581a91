/* What `tare compare` and `tare diff` share: their flags, and the steps from sides to exit code. */
#ifndef TR_COMMANDS_GATE_H
#define TR_COMMANDS_GATE_H

#include "main/flags.h"
#include "tool/compare/comparison.h"

/* One side of a paired comparison. All is borrowed. */
struct side_executables {
    const char *label; /* for people: a path or a revision */
    /* The same program in one or more layouts, as absolute paths. Both sides have equally many,
     * except that an old side with no benchmarks has none. */
    const struct strings *executables;
    const char *folder; /* where its workers run, or NULL for here */
    const char *commit; /* or NULL if unknown */
    bool dirty;
};

struct gate;

int tr_exit_code_of(const struct comparison *comparison);

struct gate *tr_gate_new(void);
void tr_gate_free(struct gate *gate);

/* Fills the first TR_COMPARING_GROUPS of `groups` with the run, gate and output flags. */
enum { TR_GATE_GROUPS = 4 };
void tr_gate_flags(struct gate *gate, struct flag_group *groups);

/* After parsing and before any work: reads the gate's rules and checks the output paths. */
bool tr_gate_prepare(struct gate *gate, struct error *error);

/* Measures the sides against each other, passing `arguments` to their executables. It prints and
 * writes the outcome, and returns the exit code. The caller has called tr_catch_interrupts. */
int tr_gate_run(struct gate *gate, const struct side_executables *old_side,
                const struct side_executables *new_side, const struct strings *arguments);

/* The same for two stored files. */
int tr_gate_files(struct gate *gate, const char *old_path, const char *new_path);

#endif
