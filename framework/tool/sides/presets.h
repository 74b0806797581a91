/* CMake's presets, as far as tare has to know them. CMake itself applies them. */
#ifndef TR_SIDES_PRESETS_H
#define TR_SIDES_PRESETS_H

#include "tool/sides/build.h"
#include "tool/sides/repository.h"

struct preset {
    char *configure;     /* the name of the configure preset */
    char *configuration; /* what a build preset chooses of several; or NULL */
};

/* `name` is a configure preset, a build preset, or both. */
struct preset tr_preset_read(const char *project, const char *name);
void tr_preset_free(struct preset *preset);

/* Whether CMake accepts it. An error has CMake's words. */
bool tr_preset_check(const struct site *site, const char *name, const struct strings *variables,
                     struct error *error);

/* A user's presets are kept out of git, so no side has them. If `name` needs that file, this adds
 * it to the paths that every side takes from the working tree. */
void tr_preset_share(const struct repository *repository, const char *name, struct strings *suite);

#endif
