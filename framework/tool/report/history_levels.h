/* The values in which a history's shifts are sought, and what the machine did meanwhile. */
#ifndef TR_REPORT_HISTORY_LEVELS_H
#define TR_REPORT_HISTORY_LEVELS_H

#include "tool/report/history.h"

/* Sets each point's `rough` and `level`, and each case's `by_cycles`. */
void tr_history_set_levels(struct history *history);

/* Some of a case's measured points: the rough ones, the others, which are fine, or both. */
struct level {
    double *values;
    const struct history_point **points;
    size_t count;
};

struct level tr_level_of(const struct history_case *entry, bool fine, bool rough);
void tr_level_free(struct level *level);
size_t tr_points_before(const struct level *level, size_t run);
bool tr_is_probed(const struct level *level); /* every point */

/* Whether the machine's own speed moved there, by enough to give half of the shift. */
bool tr_machine_explains(const struct history_case *entry, const struct level *level,
                         const struct shift *shift);

/* Places a step more closely by the rough points within it. */
void tr_narrow_shift(const struct history_case *entry, struct shift *shift);

#endif
