/* Sees to it that each side runs its own shared libraries, or says that it doesn't. */
#ifndef TR_COMPARE_LIBRARIES_H
#define TR_COMPARE_LIBRARIES_H

#include "tool/compare/paired.h"

/* The `library_path` for struct program: LD_LIBRARY_PATH with the side's own folders first; or NULL
 * if it needs no change. */
char *tr_library_path(const struct side_program *side);

/* False if its processes have loaded another copy of one of its own libraries. */
bool tr_loads_its_own(const struct program *program, const struct side_program *side,
                      struct error *error);

/* Warns of a library that both executables loaded from one file, and that may be their project's.
 */
void tr_find_shared_libraries(const struct program_pair *pair, struct strings *warnings);

#endif
