/* What this process was started with, before its `main` could change or use it up. */
#ifndef TR_OS_START_H
#define TR_OS_START_H

#include <stdbool.h>

const char *tr_start_folder(void); /* NULL if it is unknown */

/* A file can be given to every worker anew. What comes down a pipe can't, so a worker that might
 * want it gets a bait in its place: a pipe with one byte, which shows whether it reads. */
struct worker_input {
    int fd; /* -1 for an empty input */
    bool is_bait;
};

/* `drained` is whether this process may have read all of its input itself. */
struct worker_input tr_open_worker_input(bool drained);
bool tr_took_bait(struct worker_input input);
void tr_close_worker_input(struct worker_input *input);

#endif
