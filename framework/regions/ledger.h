/* One region's running totals, in constant space. One thread adds, and any may read meanwhile.
 *
 * Copies of the totals are kept at evenly spaced calls. When they fill up, every other one goes and
 * the spacing doubles, so that a run of any length is cut into 8 to 16 slices. */
#ifndef TR_REGIONS_LEDGER_H
#define TR_REGIONS_LEDGER_H

#include "builtin.h"

#include <stdatomic.h>

/* A row is these, and then the three words of a struct count for each event. */
enum { ROW_CALLS, ROW_NANOSECONDS, ROW_COUNTED_CALLS, ROW_EVENTS };
enum { LEDGER_MARKS = 16, ROW_LIMIT = ROW_EVENTS + 3 * TR_MAX_EVENTS };

struct ledger {
    size_t width;       /* of a row */
    uint64_t next_mark; /* in calls; the adder's own */
    _Atomic uint64_t mark_count;
    /* Each is odd while what it guards is changing. The totals change too often to share one. */
    _Atomic uint64_t marks_version, totals_version;
    _Atomic uint64_t rows[]; /* the totals, then the marks */
};

struct slices {
    size_t count;
    uint64_t rows[LEDGER_MARKS + 1][ROW_LIMIT];
};

struct ledger *tr_ledger_new(size_t events); /* NULL without memory; free() releases it */
void tr_ledger_mark(struct ledger *ledger);
void tr_ledger_slice(struct ledger *ledger, struct slices *out);
void tr_ledger_pour(struct ledger *from, struct ledger *to,
                    struct slices *scratch); /* adds to `to` */

#define LEDGER_PEEK(word) atomic_load_explicit(&(word), memory_order_relaxed)
#define LEDGER_SET(word, value) atomic_store_explicit(&(word), (value), memory_order_release)

/* Adds the first `width` words of a row. */
static inline void tr_ledger_add(struct ledger *ledger, const uint64_t *row, size_t width)
{
    uint64_t version = LEDGER_PEEK(ledger->totals_version);

    LEDGER_SET(ledger->totals_version, version + 1);
    for (size_t i = 0; i < width; i++)
        LEDGER_SET(ledger->rows[i], LEDGER_PEEK(ledger->rows[i]) + row[i]);
    LEDGER_SET(ledger->totals_version, version + 2);
    if (LEDGER_PEEK(ledger->rows[ROW_CALLS]) >= ledger->next_mark)
        tr_ledger_mark(ledger);
}

#endif
