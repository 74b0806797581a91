/* The runner's end of one worker: asks, waits for no longer than the timeout, and explains loss. */
#ifndef TR_RUNNER_CONNECTION_H
#define TR_RUNNER_CONNECTION_H

#include "os/process.h"
#include "os/start.h"
#include "protocol/channel.h"
#include "results/results.h"
#include "runner/options.h"

struct connection {
    struct channel channel; /* put requests here */
    struct process process;
    struct worker_input input;
    const char *log;
    const struct run_options *options;
    double timeout, deadline;
    const char *step; /* what is awaited, for messages: "in set-up" */
    bool greeted, trusted;

    /* Once a call has failed, the worker is gone. After an interrupt the status stays ok. */
    enum status status;
    bool refused; /* the worker said what was wrong, and did not just fail */
    bool exited;  /* by itself, with status 0 */
    struct error error;
};

/* Starts the command, or a thread of this process if it has no words, and queues a line for each
 * plugin. Takes over `input`. A worker under a launcher is `slow`, and gets a longer timeout. */
bool tr_connection_open(struct connection *connection, const struct command *command,
                        struct worker_input input, bool slow, const struct run_options *options);

/* For a worker that keeps the timeout itself, and cleans up when its socket closes. */
void tr_connection_trust(struct connection *connection);

/* Adds the options' `events` and `scope` to the line that the last tr_put began. */
void tr_connection_put_options(struct connection *connection);

/* Sends what has been put, and starts the timeout. */
void tr_connection_ask(struct connection *connection, const char *step);
bool tr_connection_hear(struct connection *connection, struct message *message);

/* Ends a worker that broke the protocol. Returns false. */
bool tr_connection_reject(struct connection *connection);

/* Abandons the run if the worker tried to read a standard input that can't be given to every
 * worker, such as a pipe. Later reads are not noticed. */
void tr_connection_check_input(struct connection *connection);

/* Closing waits for the worker to exit cleanly, and abandoning kills it. Either may follow a
 * failure. */
bool tr_connection_close(struct connection *connection);
void tr_connection_abandon(struct connection *connection);

/* Gives a supervisor time to close its instruments, even after an interrupt. */
void tr_connection_dismiss(struct connection *connection);

#endif
