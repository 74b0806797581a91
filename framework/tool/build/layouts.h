/* Links a built program again in many layouts, with the project's shared libraries. */
#ifndef TR_BUILD_LAYOUTS_H
#define TR_BUILD_LAYOUTS_H

#include "base/error.h"
#include "base/text.h"

struct layouts {
    struct strings executables; /* absolute paths */
    bool by_file; /* the linker took no script, so only whole object files were moved */
};

/* `records` is the folder that the stand-in compilers filled, and `folder` a new one for the
 * layouts. Each is drawn afresh from `random`. */
bool tr_link_layouts(const char *records, const char *program, const char *folder, size_t count,
                     uint64_t *random, struct layouts *layouts, struct error *error);

#endif
