/* What `tare report`, `tare export` and `tare merge` share: they turn files into a file. */
#ifndef TR_COMMANDS_ARGUMENTS_H
#define TR_COMMANDS_ARGUMENTS_H

#include "main/flags.h"

struct converter {
    const char *usage;    /* what the help says before the flags */
    const char *examples; /* and after them */
    const struct flag *flags;
    int (*run)(const void *options, const struct strings *files); /* given one file or more */
};

/* Parses the command line into `options`, then helps or runs. Returns the exit code. */
int tr_convert(const struct converter *converter, void *options, int argc, char **argv);

/* Whether `output` can be written, and without replacing one of `files`. */
bool tr_check_destination(const char *output, const struct strings *files, struct error *error);

#endif
