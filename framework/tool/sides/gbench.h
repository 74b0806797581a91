/* Builds a Google Benchmark suite on tare, by changing the words of its compilers' calls. */
#ifndef TR_SIDES_GBENCH_H
#define TR_SIDES_GBENCH_H

#include "base/text.h"

/* With this variable set to 0, a build keeps the real library. */
#define TR_GBENCH_VARIABLE "TARE_GBENCH"

/* `site` is the build's folder, and the call is made in `folder`. Adds to `first` what must come
 * before the call's own words, and returns whether it changed those. */
bool tr_gbench_substitute(const char *site, const char *folder, struct strings *words,
                          struct strings *first);

/* Given what a call read and made, keeps note of whether it had tare's header. The next one asks.
 */
void tr_gbench_note_use(const char *site, const struct strings *reads, const char *object);
bool tr_gbench_was_used(const char *site);

#endif
