/* Reads the rows of an axis without expanding it. */
#ifndef TR_REGISTRY_AXIS_H
#define TR_REGISTRY_AXIS_H

#include <tare/axis.h>

enum { TR_MOST_CASES = 100000, TR_MOST_AXES = 16, TR_MOST_THREADS = 1024 };
#define TR_MOST_ITERATIONS UINT64_C(1000000000000)

/* One argument of one case. The strings are the axis's. */
struct cell {
    const char *name;
    const char *text;   /* NULL for an integer */
    const char *folder; /* if `text` names a file */
    int64_t number;
    bool threads, fit;
};

/* A NULL axis has one row and no columns. An axis with a fault has no rows. */
const char *tr_axis_fault(const tare_axis *axis);
size_t tr_axis_rows(const tare_axis *axis);

/* Fills up to TR_MOST_AXES cells and returns how many. */
size_t tr_axis_row(const tare_axis *axis, size_t row, struct cell *cells);

#endif
