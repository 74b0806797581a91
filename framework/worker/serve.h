/* The worker's side of the protocol. */
#ifndef TR_WORKER_SERVE_H
#define TR_WORKER_SERVE_H

#include "worker/meter.h"

/* What a worker has to offer. The calls are as tr_describe_cases and tr_job_run. */
struct service {
    const struct tare_instrument *const *instruments; /* with the wall clock and manual time */
    const char *usual;                                /* one that joins in unasked; or NULL */
    bool (*describe)(struct channel *channel, struct error *error);
    void (*run)(struct channel *channel, const struct message *request, struct meter *meter,
                bool own_process);
};

extern const struct service tr_registered_cases;

/* The socket that a runner handed to this process, or -1 if it is not a worker. */
int tr_runner_socket(void);

/* Serves one survey or one case on the socket, and closes it unless the process's exit will. */
void tr_serve(const struct service *service, int fd, bool own_process, enum sequel sequel);

#endif
