/* Explains a change by the parts that an instrument named, such as a device's kernels. */
#ifndef TR_COMPARE_PARTS_H
#define TR_COMPARE_PARTS_H

#include "tool/compare/judge.h"

/* If the row has moved, adds the parts that account for the change to its `functions`. */
void tr_blame_parts(struct change *change, const struct case_sides *sides,
                    const struct metric *before, const struct metric *after);

#endif
