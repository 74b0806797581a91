/* Turns SIGINT, SIGTERM and SIGHUP into a flag, so that finished work can be saved. */
#ifndef TR_OS_INTERRUPT_H
#define TR_OS_INTERRUPT_H

#include <tare/base.h>

/* Blocking calls then fail with EINTR. A closed pipe or a file size limit becomes a failed write.
 * With `second_ends`, a second signal ends the process: for work that can't be abandoned. */
void tr_catch_interrupts(bool second_ends);
void tr_restore_interrupts(void);
bool tr_interrupted(void);

/* Raises that flag, when all further numbers would be wrong. The first reason is kept, and is NULL
 * after a signal. */
void tr_abandon_run(const char *format, ...) TARE_PRINTF_(1, 2);
const char *tr_why_abandoned(void);

/* A clock that stands still while this process is stopped, as by Ctrl-Z. */
double tr_unstopped_seconds(void);

#endif
