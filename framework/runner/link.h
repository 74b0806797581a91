/* The runner's end of one worker: asks, waits for no longer than the timeout, and explains loss. */
#ifndef TR_LINK_H
#define TR_LINK_H

#include "protocol/channel.h"
#include "results/results.h"
#include "runner/options.h"
#include "runner/process.h"

struct link {
    struct channel channel; /* put requests here */
    struct process process;
    const struct run_options *options;
    double timeout, deadline;
    const char *step; /* what is awaited, for messages: "in set-up" */
    bool greeted;

    /* Once a call has failed, the worker is gone. After an interrupt the status stays ok. */
    enum status status;
    bool refused; /* the worker said what was wrong, and did not just fail */
    struct error error;
};

/* Also puts the run's plugins. */
bool tr_link_open(struct link *link, const struct launch *launch,
                  const struct run_options *options);

/* Puts the events and the scope on the line that has been begun. */
void tr_link_put_options(struct link *link);

/* Sends what has been put, and starts the timeout. */
void tr_link_ask(struct link *link, const char *step);
bool tr_link_hear(struct link *link, struct message *message);

/* Ends a worker that broke the protocol. Returns false. */
bool tr_link_reject(struct link *link);

/* Waits for the worker to exit cleanly; or kills it. Either may follow a failure. */
bool tr_link_close(struct link *link);
void tr_link_abandon(struct link *link);

/* Gives a supervisor time to close its instruments, even after an interrupt. */
void tr_link_dismiss(struct link *link);

#endif
