/* What tare leaves for CMake, and what CMake leaves in its build folder. */
#ifndef TR_SIDES_CMAKE_H
#define TR_SIDES_CMAKE_H

#include "base/text.h"

/* A script for `cmake -C`, in the site's folder. */
#define TR_CMAKE_SETTINGS "settings.cmake"

/* Call it before CMake configures in `folder`. It writes that script, which gives each compiler a
 * stand-in, and asks for the list of targets. */
bool tr_cmake_prepare(const char *site, const char *folder, struct error *error);

/* The build type, for the caller to free; or NULL. Of a generator's several configurations it is
 * the one `chosen` if that isn't NULL, or with `by_default` the default one if that is set, or else
 * the one that the build type names. */
char *tr_cmake_build_type(const char *folder, const char *chosen, bool by_default);

/* Adds the argument that turns on each option which is off, and has "bench" in its name. */
void tr_cmake_switches(const char *folder, struct strings *arguments);

/* Adds each target's name, and its file as a path from `folder`, which is empty if it has none. */
void tr_cmake_targets(const char *folder, struct strings *names, struct strings *files);

#endif
