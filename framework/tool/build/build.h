/* Builds one side. */
#ifndef TR_BUILD_BUILD_H
#define TR_BUILD_BUILD_H

#include "tool/build/compilers.h"

/* What the user asked for. It is the same for both sides. */
struct recipe {
    const char *command;      /* --build, or NULL to detect meson or CMake */
    struct strings benches;   /* each --bench; with none, the executable is looked for */
    struct strings configure; /* arguments for `meson setup` or `cmake` */
};

enum system { SYSTEM_NONE, SYSTEM_MESON, SYSTEM_CMAKE, SYSTEM_COMMAND };

/* Where one side is built. Its sources are in `folder`/tree. */
struct site {
    const char *folder;
    enum system system;
    char *here;    /* the counterpart of the user's current folder */
    char *project; /* where the build is described */
    char *output;  /* where its products go */
    char *log;
};

/* `prefix` leads from the top of the sources to the user's current folder. */
void tr_site_open(struct site *site, const struct recipe *recipe, const char *folder,
                  const char *prefix);
void tr_site_free(struct site *site);

/* An error quotes the log. */
bool tr_build(const struct site *site, const struct recipe *recipe,
              const struct compilers *compilers, struct error *error);

#endif
