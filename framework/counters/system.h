/* Opens the system's counters for a program that has no runner. */
#ifndef TR_COUNTERS_SYSTEM_H
#define TR_COUNTERS_SYSTEM_H

#include "base/text.h"
#include "builtin.h"

/* Turns a list as people type it (commas, spaces or lines, # comments, any letter case, presets and
 * aliases) into canonical names between commas, without repeats. The caller frees it. On failure it
 * returns NULL and explains in `why`. Unless it is NULL, `by_word` gets the same for each word. */
char *tr_events_expand(const char *text, struct strings *by_word, char *why, size_t why_size);

/* Expands a list of events, or "@FILE". The caller frees the result; NULL on failure. */
char *tr_choose_events(const char *choice, struct strings *by_word, struct error *error);

/* Opens tr_system_counters on an expanded list. A worker's events are all counting on return.
 * NULL on failure. */
void *tr_system_open(const char *events, enum tare_scope scope, enum tare_role role,
                     struct error *error);
void tr_system_close(void *self); /* takes NULL */

/* The metric at `index`, or NULL; and how many there are, or how many work. All take NULL. */
const struct tare_metric *tr_system_metric(void *self, size_t index);
size_t tr_system_count(void *self, bool working_only);

#endif
