/* Reads what CMake leaves in its build folder. */
#ifndef TR_BUILD_CMAKE_H
#define TR_BUILD_CMAKE_H

#include "base/text.h"

/* With a generator of several configurations, the one that the build type names, for the caller to
 * free. NULL if there is no such one. */
char *tr_cmake_configuration(const char *folder);

/* Asked before it configures, CMake lists the files that it reads. The second call adds them, as
 * paths from the project's folder. */
bool tr_cmake_ask_inputs(const char *folder, struct error *error);
void tr_cmake_inputs(const char *folder, struct strings *paths);

#endif
