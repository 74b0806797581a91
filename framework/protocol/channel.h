/* The lines that a runner and a worker exchange: `verb key=value key=value`. docs/architecture.md
 * gives their order. TR_PROTOCOL rises with any change to them, and both sides must have the same.
 */
#ifndef TR_PROTOCOL_CHANNEL_H
#define TR_PROTOCOL_CHANNEL_H

#include "base/text.h"

enum { TR_PROTOCOL = 6, TR_LONGEST_LINE = 1 << 20, TR_MOST_FIELDS = 32 };

/* Set in a worker's environment, to the number of its socket. */
#define TR_WORKER_VARIABLE "TARE_WORKER"
#define TR_CALL_VARIABLE "TARE_CALL"        /* how many of its sets of cases main is to pass over */
#define TR_ROWS_VARIABLE "TARE_GBENCH_ROWS" /* a file for those sets' results */

/* Whether main may go on to another set of cases; and if so, whether it gets this one's results. */
enum sequel { NO_SEQUEL, SEQUEL, SEQUEL_BY_ROWS };

/* The strings point into the channel, and last until it next reads. */
struct message {
    const char *verb;
    size_t field_count;
    struct {
        const char *key, *value;
    } fields[TR_MOST_FIELDS];
};

const char *tr_got_text(const struct message *message, const char *key); /* or NULL */
double tr_got_number(const struct message *message, const char *key);    /* or NaN */
uint64_t tr_got_count(const struct message *message, const char *key);   /* or 0 */

/* Starts zeroed, apart from fd. */
struct channel {
    int fd;
    struct text out, in;
    size_t taken; /* how much of `in` has been handed out */
    size_t sent;  /* bytes so far */
};

/* Begin a line, and add fields to it. NULL, NaN and a count of 0 are left out. */
void tr_put(struct channel *channel, const char *verb);
void tr_put_text(struct channel *channel, const char *key, const char *text);
void tr_put_number(struct channel *channel, const char *key, double number);
void tr_put_count(struct channel *channel, const char *key, uint64_t count);

/* Sends the lines put so far. False if the other side has gone. */
bool tr_channel_flush(struct channel *channel);

/* Reads once, waiting if need be. False at the end of the input. */
bool tr_channel_fill(struct channel *channel);

enum take { TAKE_MESSAGE, TAKE_NOTHING_YET, TAKE_RUBBISH };
enum take tr_channel_take(struct channel *channel, struct message *message);

void tr_channel_close(struct channel *channel);

#endif
