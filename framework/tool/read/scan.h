/* Reads JSON a value at a time, straight into the model, with no tree in between.
 *
 * The first error sticks: after it every call does nothing and every loop ends, so a reader checks
 * once, at its end. A member whose value is null is passed over, as if absent. */
#ifndef TR_READ_SCAN_H
#define TR_READ_SCAN_H

#include "base/error.h"
#include "base/text.h"

/* Starts zeroed but for the first five. */
struct scanner {
    const char *path;
    const char *start, *at, *end; /* *end is a zero byte */
    struct error *error;
    bool lax; /* allows NaN, infinity and raw backslashes, as Google Benchmark writes them */
    bool failed;
    bool fresh; /* the open array or object has had no member yet */
    int depth;
    size_t context_values;
    struct text key, string; /* the latest of each */
};

void tr_scanner_free(struct scanner *in);

/* Fails with the file, line and column of `place`, unless it has failed already. */
void tr_scan_fail(struct scanner *in, const char *place, const char *format, ...)
    TARE_PRINTF_(3, 4);

/* Fails, saying that `wanted` should have come next. */
void tr_scan_expected(struct scanner *in, const char *wanted);

/* Fails and returns false if there are `limit` of `what` already. */
bool tr_scan_has_room(struct scanner *in, size_t count, size_t limit, const char *what);

/* Passes white space and gives the next value's place. */
const char *tr_scan_next(struct scanner *in);

/* for (tr_scan_open(in, '{'); tr_scan_member(in);) reads or skips the value of in->key.data */
void tr_scan_open(struct scanner *in, char bracket);
bool tr_scan_member(struct scanner *in);
bool tr_scan_element(struct scanner *in);

const char *tr_scan_string(struct scanner *in); /* valid UTF-8, until the next string */
double tr_scan_number(struct scanner *in);
bool tr_scan_flag(struct scanner *in);
bool tr_scan_null(struct scanner *in); /* passes null, if that is next */
bool tr_scan_at_number(struct scanner *in);
void tr_scan_skip(struct scanner *in);

#endif
