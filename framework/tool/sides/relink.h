/* Repeats one recorded link, in a layout. */
#ifndef TR_SIDES_RELINK_H
#define TR_SIDES_RELINK_H

#include "tool/sides/link.h"
#include "tool/sides/placement.h"

#include <sys/types.h>

/* The ways to link a layout, the best first. The first three also choose the load address. */
enum way { WAY_GNU, WAY_LLD, WAY_CHANGE_TO_GNU, WAY_SCRIPT, WAY_PADDING };

/* One side's links of a program, each of its shared libraries first. */
struct relinks {
    struct links links;
    struct relink {
        struct symbols symbols; /* with those of its counterpart on the other side */
        enum way way;
        struct strings options; /* by which it optimises only once */
    } * items;
    char *folder, *log;
    const char *const *settings; /* as in struct command */
    uint64_t seed;
};

/* Gets link `at` ready to be repeated. */
bool tr_relink_open(struct relinks *relinks, size_t at, struct error *error);

/* The caller frees the path. */
char *tr_relink_output(const struct relinks *relinks, size_t at, size_t layout);

/* As tr_child_start and tr_child_finish. The output goes to the log. */
pid_t tr_relink_start(const struct relinks *relinks, size_t at, size_t layout);
bool tr_relink_finish(const struct relinks *relinks, size_t at, size_t layout, pid_t child);

void tr_relinks_free(struct relinks *relinks);

#endif
