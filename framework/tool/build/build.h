/* Builds one side, and finds its benchmark executable. */
#ifndef TR_BUILD_BUILD_H
#define TR_BUILD_BUILD_H

#include "tool/build/compilers.h"

/* What the user asked for. It is the same for both sides. */
struct recipe {
    const char *command;      /* --build, or NULL to detect meson or CMake */
    const char *bench;        /* --bench, or NULL to look for the executable */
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

/* Folds in all of the recipe that can change what is built. */
uint64_t tr_recipe_digest(const struct recipe *recipe, uint64_t hash);

/* An error holds the end of the log. */
bool tr_build(const struct site *site, const struct recipe *recipe,
              const struct compilers *compilers, struct error *error);

/* Adds the executables that fit --bench, or all that use tare, relative to site->output. */
void tr_find_benchmarks(const struct site *site, const char *bench, struct strings *found);

#endif
