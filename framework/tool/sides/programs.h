/* Gets the chosen executables ready to run: their libraries, their facts and their layouts. */
#ifndef TR_SIDES_PROGRAMS_H
#define TR_SIDES_PROGRAMS_H

#include "tool/sides/side.h"

/* Has the side's layouts outlast the run, if no other run is using them. With `reusing`, those that
 * an earlier run linked from the same build stay. Call it before the programs are made ready. */
void tr_keep_layouts(const char *cache, struct built_side *side, bool reusing);

/* Links the first of `layouts` in `folder`, unless they are kept; or, for one layout, takes the
 * program as built. */
bool tr_program_ready(const struct built_side *side, struct built_program *program, size_t layouts,
                      const char *folder, uint64_t seed, struct error *error);
void tr_built_program_free(struct built_program *program);

#endif
