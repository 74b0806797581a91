/* Builds one side. */
#ifndef TR_SIDES_BUILD_H
#define TR_SIDES_BUILD_H

#include "tool/sides/compilers.h"

#include <sys/types.h>

/* What the user asked for. */
struct recipe {
    const char *command;      /* --build, or NULL to detect meson or CMake */
    const char *preset;       /* CMake's, or NULL */
    struct strings benches;   /* each --bench; with none, the executables are looked for */
    struct strings targets;   /* with none, the default ones are built */
    struct strings configure; /* arguments for `meson setup` or `cmake` */
};

enum system { SYSTEM_NONE, SYSTEM_MESON, SYSTEM_CMAKE, SYSTEM_COMMAND };

/* Where one side is built. Its sources are in `folder`/tree. */
struct site {
    char *folder;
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

/* The outermost folder that meson or CMake describes, on the way from `root` to `prefix`, for the
 * caller to free; or NULL. */
char *tr_find_project(const char *root, const char *prefix, bool only_cmake);

/* Where the cases run: here, or in the project's folder if the side lacks that. */
const char *tr_site_cases(const struct site *site);

/* Of a site that is configured, for the caller to free; or NULL if it has none. */
char *tr_build_type(const struct site *site, const struct recipe *recipe);

/* Adds the arguments for --configure that would turn on its options for benchmarks. */
void tr_build_switches(const struct site *site, struct strings *arguments);

enum build_state { BUILD_NONE, BUILD_CONFIGURING, BUILD_COMPILING, BUILD_DONE, BUILD_FAILED };

/* A build, which runs in the background. The caller fills the first three. */
struct building {
    const struct site *site;
    const struct recipe *recipe;
    struct strings settings; /* as in struct command */
    enum build_state state;
    pid_t child;
    double started; /* by the clock of tr_changed_at */
};

/* `objects` is as in struct installation. */
bool tr_build_start(struct building *building, const struct compilers *compilers,
                    const char *objects, struct error *error);

/* Waits for a moment, or takes the next step. False once nothing runs. */
bool tr_build_go_on(struct building *building);
void tr_building_free(struct building *building); /* which ends it */

#endif
