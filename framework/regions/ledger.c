/* Marks a ledger's progress, and reads it back as slices. */
#include "regions/ledger.h"

#include <sched.h>
#include <stdlib.h>

/* A signal handler that calls exit can stop the adder halfway for good. */
enum { READ_ATTEMPTS = 1000000 };

struct ledger *tr_ledger_new(size_t events)
{
    size_t width = ROW_EVENTS + 3 * events;
    struct ledger *ledger =
        calloc(1, sizeof *ledger + (1 + LEDGER_MARKS) * width * sizeof(uint64_t));

    if (ledger)
        ledger->width = width;
    return ledger;
}

static void copy_row(struct ledger *ledger, size_t to, size_t from)
{
    for (size_t i = 0; i < ledger->width; i++)
        LEDGER_SET(ledger->rows[to * ledger->width + i],
                   LEDGER_PEEK(ledger->rows[from * ledger->width + i]));
}

void tr_ledger_mark(struct ledger *ledger)
{
    uint64_t version = LEDGER_PEEK(ledger->marks_version),
             count = LEDGER_PEEK(ledger->mark_count) + 1;
    uint64_t calls = LEDGER_PEEK(ledger->rows[ROW_CALLS]);

    LEDGER_SET(ledger->marks_version, version + 1);
    copy_row(ledger, count, 0);
    if (count == LEDGER_MARKS) {
        count /= 2;
        for (size_t i = 1; i <= count; i++)
            copy_row(ledger, i, 2 * i);
    }
    LEDGER_SET(ledger->mark_count, count);
    LEDGER_SET(ledger->marks_version, version + 2);
    ledger->next_mark = calls + calls / count;
}

/* Copies the marks, or else the totals, as they were at one moment. Returns how many rows. */
static size_t read_rows(struct ledger *ledger, bool marks, uint64_t (*out)[ROW_LIMIT])
{
    _Atomic uint64_t *version = marks ? &ledger->marks_version : &ledger->totals_version;

    for (int attempt = 0;; attempt++) {
        uint64_t before = *version, count = marks ? ledger->mark_count : 1;

        for (size_t row = 0; row < count; row++)
            for (size_t i = 0; i < ledger->width; i++)
                out[row][i] = ledger->rows[(marks + row) * ledger->width + i];
        if ((before % 2 == 0 && before == *version) || attempt == READ_ATTEMPTS)
            return count;
        sched_yield();
    }
}

void tr_ledger_slice(struct ledger *ledger, struct slices *out)
{
    /* The totals are read second, so they are no older than the last mark. */
    size_t marks = read_rows(ledger, true, out->rows);

    read_rows(ledger, false, out->rows + marks);
    out->count = marks + 1;
    for (size_t row = marks; row > 0; row--)
        for (size_t i = 0; i < ledger->width; i++)
            out->rows[row][i] -= out->rows[row - 1][i];

    /* A short last slice would weigh as much as a whole one, so it joins the one before. */
    if (marks && 2 * out->rows[marks][ROW_CALLS] < out->rows[marks - 1][ROW_CALLS]) {
        for (size_t i = 0; i < ledger->width; i++)
            out->rows[marks - 1][i] += out->rows[marks][i];
        out->count--;
    }
    if (out->rows[0][ROW_CALLS] == 0)
        out->count = 0;
}

void tr_ledger_pour(struct ledger *from, struct ledger *to, struct slices *scratch)
{
    tr_ledger_slice(from, scratch);
    for (size_t i = 0; i < scratch->count; i++)
        tr_ledger_add(to, scratch->rows[i], to->width);
}
