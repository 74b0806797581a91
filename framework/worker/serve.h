/* The worker's side of the protocol. */
#ifndef TR_WORKER_SERVE_H
#define TR_WORKER_SERVE_H

#include "protocol/channel.h"

/* The socket that a runner handed to this process, or -1 if it is not a worker. */
int tr_runner_socket(void);

/* Serves one survey or one case on the socket, and closes it unless the process's exit will. */
void tr_serve(int fd, bool own_process, enum sequel sequel);

#endif
