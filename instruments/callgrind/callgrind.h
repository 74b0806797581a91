/* The parts of the callgrind instrument. */
#ifndef TR_CALLGRIND_H
#define TR_CALLGRIND_H

#include "../builtin.h"

#include <limits.h>

enum { LAUNCHER_WORDS = 24 };

struct launcher {
    char valgrind[PATH_MAX];
    char assignment[sizeof TR_CALLGRIND_FOLDER + PATH_MAX];
    char *folder; /* within `assignment`, once it exists */
    const char *words[LAUNCHER_WORDS];
    char reason[PATH_MAX + 128];
};

/* launcher.c. Opening returns NULL or a reason; close either way. */
const char *tr_launcher_open(struct launcher *launcher);
void tr_launcher_close(struct launcher *launcher);

/* Callgrind's events, in the order that it lists them with both simulations on. */
enum cost { IR, DR, DW, I1MR, D1MR, D1MW, ILMR, DLMR, DLMW, BC, BCM, BI, BIM, COSTS };

/* dump.c: reads the totals from one of Callgrind's files. */
bool tr_read_dump(const char *path, uint64_t costs[COSTS]);

#endif
