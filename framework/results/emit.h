/* Writes strict JSON as a stream, whatever bytes and numbers it is given.
 *
 * `key` is NULL inside an array and at the top. An absent value (NULL, NaN, infinity) is left out
 * with its key. No string holds a raw '<', so the text is also inert inside an HTML script. */
#ifndef TR_RESULTS_EMIT_H
#define TR_RESULTS_EMIT_H

#include "results/results.h"

#include <stdio.h>

/* Starts as {.stream = stream}. */
struct emitter {
    FILE *stream;
    int depth;
    bool filled;   /* the open array or object has a member, so the next needs a comma */
    bool new_line; /* the next member starts a line */
};

void tr_emit_open(struct emitter *out, const char *key, char bracket);
void tr_emit_close(struct emitter *out, char bracket); /* the last one ends the line */
void tr_emit_line(struct emitter *out);

void tr_emit_text(struct emitter *out, const char *key, const char *text);
void tr_emit_number(struct emitter *out, const char *key, double number);
void tr_emit_integer(struct emitter *out, const char *key, int64_t number);
void tr_emit_flag(struct emitter *out, const char *key, bool flag);

/* For these, zero and empty mean absent. */
void tr_emit_count(struct emitter *out, const char *key, uint64_t count);
void tr_emit_strings(struct emitter *out, const char *key, const struct strings *strings);
void tr_emit_series(struct emitter *out, const char *key, const struct series *series);

/* NULL gives an empty object. */
void tr_emit_context(struct emitter *out, const char *key, const context *facts);

/* The members ratio, ci_low and ci_high. */
void tr_emit_ratio(struct emitter *out, struct interval ratio);

#endif
