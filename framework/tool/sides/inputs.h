/* The files that a build read outside its own folder, and whether they are still the same. */
#ifndef TR_SIDES_INPUTS_H
#define TR_SIDES_INPUTS_H

#include "tool/sides/build.h"

/* After a build, lists them in its folder. `sure` is false if the list may be short, or if a file
 * has changed since `started`, a time from tr_changed_at. */
bool tr_inputs_record(const struct site *site, double started, bool *sure, struct error *error);

struct inputs {
    struct strings paths;
    const char *changed; /* one of them that differs from what the build read; or NULL */
    uint64_t digest;     /* of them all, as they are now */
};

/* Reads the list of the build in `folder`, and checks it. The caller frees the paths. */
struct inputs tr_inputs_check(const char *folder);

#endif
