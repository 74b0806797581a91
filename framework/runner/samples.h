/* What a worker that is being profiled has said of where it ran. */
#ifndef TR_RUNNER_SAMPLES_H
#define TR_RUNNER_SAMPLES_H

#include "protocol/channel.h"

struct hit {
    size_t file;      /* a position in `files`, or TR_ABSENT for code that is in none */
    uint64_t address; /* as the file's linker gave it; with no file, 0 stands for a child process */
    double weight;    /* ns, or instructions */
};

/* Starts zeroed. */
struct samples {
    char *sampler, *reason; /* "perf" or "timer"; and why it has no sampler, if it said */
    struct strings files;
    struct hit *hits;
    size_t count;
    bool partial; /* some of its time may have no samples */
};

size_t tr_samples_file(struct samples *samples, const char *path); /* adds it if it is new */

/* Takes in a `sampler` or `samples` line, and passes over others. False if it is malformed.
 */
bool tr_samples_hear(struct samples *samples, const struct message *message, bool keep);
void tr_samples_free(struct samples *samples);

#endif
