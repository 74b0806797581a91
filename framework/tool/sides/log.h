/* Finds the cause of a failed build in its log. */
#ifndef TR_SIDES_LOG_H
#define TR_SIDES_LOG_H

#include "base/error.h"

/* Puts the log's first error and its end below the error's message. */
void tr_quote_log(struct error *error, const char *log);

#endif
