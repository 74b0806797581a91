/* The worker's side of the protocol. */
#ifndef TR_WORKER_SERVE_H
#define TR_WORKER_SERVE_H

#include <stdbool.h>

/* The socket that a runner handed to this process, or -1 if it is not a worker. */
int tr_runner_socket(void);

/* Serves one survey or one case on the socket, and closes it unless the process's exit will.
 * With `repeated`, the survey says that main may go on to another set of cases. */
void tr_serve(int fd, bool own_process, bool repeated);

#endif
