/* A harness for commands that tare doesn't build, and that run in the current folder. */
#ifndef TR_COMMANDS_HARNESS_H
#define TR_COMMANDS_HARNESS_H

#include "tool/harness/cases.h"

/* Starts zeroed. */
struct local_harness {
    struct strings words;
    char *state;
};

/* Close it either way. */
bool tr_local_harness_open(struct local_harness *harness, const struct command_flags *flags,
                           const struct run_options *options, bool variants, struct error *error);
void tr_local_harness_close(struct local_harness *harness);

#endif
