/* Reads a build's log: how far it is, or why it failed. */
#ifndef TR_SIDES_LOG_H
#define TR_SIDES_LOG_H

#include "base/error.h"

/* Puts the log's first error and its end below the error's message. */
void tr_quote_log(struct error *error, const char *log);

/* How far ninja or make says that it is, as "3/40" or "25%", for the caller to free; or NULL. */
char *tr_log_progress(const char *log);

#endif
