/* Gets the chosen executables ready to run: their libraries, their facts and their layouts. */
#ifndef TR_SIDES_PROGRAMS_H
#define TR_SIDES_PROGRAMS_H

#include "tool/sides/side.h"

/* Links their first layouts in `folder`. The old side may have no programs at all. */
bool tr_programs_ready(struct builder *builder, struct built_side *old_side,
                       struct built_side *new_side, const char *folder, struct error *error);

/* Drops layouts, until their links take no longer than so many seconds of `measuring`. */
void tr_fit_layouts(struct built_side *old_side, struct built_side *new_side, double measuring);
void tr_built_program_free(struct built_program *program);

#endif
