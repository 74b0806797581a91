/* Turns SIGINT, SIGTERM and SIGHUP into a flag, so that finished work can be saved. */
#ifndef TR_OS_INTERRUPT_H
#define TR_OS_INTERRUPT_H

#include <stdbool.h>

/* Blocking calls then fail with EINTR. A closed pipe or a file size limit becomes a failed write.
 * With `second_ends`, a second signal ends the process: for work that can't be abandoned. */
void tr_catch_interrupts(bool second_ends);
void tr_restore_interrupts(void);
bool tr_interrupted(void);

#endif
