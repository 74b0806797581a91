/* This executable's own path and arguments. */
#ifndef TR_OS_SELF_H
#define TR_OS_SELF_H

#include "base/error.h"
#include "base/text.h"

/* What starts this program again as it was started. The arguments are the real ones, and not those
 * that its main passed on. */
bool tr_own_command(struct strings *executable, struct strings *arguments, struct error *error);

#endif
