/* What `tare compare` and `tare diff` share: their flags, their output and their exit code. */
#ifndef TR_COMMANDS_GATE_H
#define TR_COMMANDS_GATE_H

#include "main/progress.h"
#include "main/run_flags.h"
#include "tool/harness/cases.h"
#include "tool/sides/sides.h"

struct gate {
    struct run_flags flags;
    struct command_flags commands;
    struct rules rules;
    const char *rules_path, *json, *markdown;
    uint64_t explained; /* the most cases to profile */
    bool all;

    const struct command_line *line;
    struct sides *sides; /* if tare built them */
    struct gate *former; /* as the old side's file has it; or NULL */
    struct strings former_flags, warnings;
    char *command; /* that repeats the comparison; or NULL */

    struct paired paired;
    struct comparison comparison;
    struct checkpoint checkpoint;
};

/* Tables for a group whose target is a struct gate. */
extern const struct flag tr_gate_flags[], tr_output_flags[];

/* Also fills the first TR_GATE_GROUPS of `groups` with the run, gate and output flags. */
enum { TR_GATE_GROUPS = 5 };
void tr_gate_init(struct gate *gate, struct flag_group *groups);
void tr_gate_free(struct gate *gate);

/* After parsing and before any work: settles the instruments and checks the output paths. */
bool tr_gate_prepare(struct gate *gate, const struct command_line *line, struct error *error);

/* When there can be no comparison: says why, in the files too, and returns the exit code. */
int tr_gate_fail(const struct gate *gate, enum fault fault, const struct error *error);

/* Measures the old and the new side of `count` programs against each other. It prints and writes
 * the outcome, and returns the exit code. The caller has called tr_catch_interrupts. */
int tr_gate_run(struct gate *gate, struct side_program (*sides)[2], size_t count);

/* The same for two commits that are built. */
int tr_gate_sides(struct gate *gate, struct sides *sides);

/* The same for two stored files. */
int tr_gate_files(struct gate *gate, const char *old_path, const char *new_path);

#endif
