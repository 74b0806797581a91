/* The functions that a profile names, for a case of a run or a row of a comparison. Ownership and
 * absence are as in results.h. */
#ifndef TR_RESULTS_FUNCTIONS_H
#define TR_RESULTS_FUNCTIONS_H

#include "results/json.h"

/* An instruction, or the heading of a function's part. */
struct code_line {
    char *text;   /* NULL if this side has none in the row */
    char *source; /* "FILE:LINE" */
    double share; /* of its side's profile, or 0 */
};

struct assembly_row {
    size_t skipped; /* if not 0, the row only stands for so many that are left out */
    char *label;    /* if a jump leads here */
    bool differs;
    struct code_line sides[2]; /* old and new; a run has only the first */
};

struct function {
    char *name;
    struct strings with;       /* counted with it, as they are inlined or renamed on one side */
    struct strings inlined_in; /* the functions that it is inlined in, the hottest first */
    char *inlined; /* only as read from a file: the inlined function that has most of its change */
    bool edited, code_changed; /* its source differs between the sides; its machine code does */
    char *file;
    size_t line;
    char *library;               /* unless it is in the executable */
    double share;                /* in a run */
    double old_value, new_value; /* in a comparison, for an iteration */
    struct assembly_row *rows;
    size_t row_count;
};

struct functions {
    struct function *items;
    size_t count;
    bool unsure;      /* they are only the hottest, as none was found to account for the change */
    bool in_row_unit; /* their values are in their row's unit, and not in ns */
};

/* Appends one with every number absent. The pointer lasts until the next addition. */
struct function *tr_functions_add(struct functions *functions, const char *name);

/* "with g; inlined in h; src/f.c:12", as much as there is. The caller frees it. */
char *tr_function_place(const struct function *function);

/* Unless there are none. */
void tr_put_functions(json_t *parent, const struct functions *functions);
void tr_functions_free(struct functions *functions);

#endif
