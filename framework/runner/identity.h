/* Holds a program to the files that it started with, so that no result mixes two builds. */
#ifndef TR_RUNNER_IDENTITY_H
#define TR_RUNNER_IDENTITY_H

#include "base/text.h"

#include <sys/types.h>

/* Starts zeroed. */
struct identity {
    double since;
    uint64_t *executables; /* a digest for each layout; 0 until it has been linked */
    struct strings loaded; /* the files that its processes run code from */
    uint64_t *digests;     /* for each of those */
};

struct program;

/* Before the program's first process, and again if it is given other executables. */
void tr_identity_begin(struct program *program);

/* Adds what a live process has loaded. */
void tr_identity_learn(struct program *program, pid_t process);

/* Adds a file that a command has run. The command's set-up may rebuild that file, so it is not
 * checked for changes. */
void tr_identity_add(struct program *program, const char *path);

/* After a worker has started, or failed to: abandons the run if any of its files has changed. */
void tr_identity_check(const struct program *program, size_t layout);

void tr_identity_free(struct identity *identity);

#endif
