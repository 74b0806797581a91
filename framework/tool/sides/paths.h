/* Keeps the path of a build's folder out of what it compiles. */
#ifndef TR_SIDES_PATHS_H
#define TR_SIDES_PATHS_H

#include "base/text.h"

/* In debug information, the top of the repository is this, and the build folder is /build. */
#define TR_SOURCE_ROOT "/tree"

/* Where a compiler is called. The folders are absolute. */
struct paths {
    const char *site;   /* the build's */
    const char *folder; /* the compiler's */
    const char *cases;  /* where the cases will run */
    const struct strings *sources;
};

/* Adds flags by which __FILE__ leads from the cases' folder to the side's own file. */
void tr_map_paths(const struct paths *paths, struct strings *flags);

/* Whether that holds even if the sources' paths are made relative, as ccache makes them. */
bool tr_may_be_relative(const struct paths *paths);

#endif
