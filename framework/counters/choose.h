/* Opens the system's counters for a program that has no runner. */
#ifndef TR_CHOOSE_H
#define TR_CHOOSE_H

#include "source.h"
#include "support/error.h"

/* Expands a list of events, or "@FILE". The caller frees the result; NULL on failure. */
char *tr_choose_events(const char *choice, struct error *error);

/* Opens tr_counter_source on an expanded list. A worker's events are all counting on return.
 * NULL on failure. */
void *tr_source_open(const char *events, enum tare_scope scope, enum tare_role role,
                     struct error *error);
void tr_source_close(void *self); /* takes NULL */

/* The metric at `index`, or NULL; and how many there are, or how many work. All take NULL. */
const struct tare_metric *tr_source_metric(void *self, size_t index);
size_t tr_source_count(void *self, bool working_only);

#endif
