/* The harness: a worker whose cases are commands. */
#ifndef TR_HARNESS_SERVE_H
#define TR_HARNESS_SERVE_H

#include "tool/harness/cases.h"

/* `tare` with this as its only argument prints the CPU's features. */
#define TR_FEATURES_FLAG "--features"

struct harness {
    struct command_flags flags;
    const char *self; /* the path of `tare` */

    /* Of its side. The first is a file in which the harnesses of a folder note its last set-up. */
    const char *state;
    const char *copy, *build; /* folders, if tare built it */
    bool variants;            /* later commands are set against the first */
    struct strings launcher;

    /* With a copy, the list of a layout. Otherwise what {} stands for, unless it is `self`. */
    const char *file;
};

void tr_harness_serve(const struct harness *harness, int socket);

#endif
