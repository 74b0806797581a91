/* Gives the project's files that commands run their layouts. A command finds those files where the
 * build left them, so each layout is put there in turn. */
#ifndef TR_SIDES_COMMANDS_H
#define TR_SIDES_COMMANDS_H

#include "tool/compare/paired.h"
#include "tool/sides/side.h"

/* Runs each command once on each side, and adds those files to the sides' programs. The old side
 * may have no copy. */
bool tr_find_files_run(const struct builder *builder, struct built_side *old_side,
                       struct built_side *new_side, const char *folder, struct error *error);

/* Once the programs have their layouts. */
bool tr_commands_ready(struct built_side *side, const char *folder, size_t layouts,
                       struct error *error);

/* Fills in what is particular to commands. */
void tr_describe_commands(const struct built_side *side, struct side_program *program);

/* `list` has paths, each followed by the file to put there. */
bool tr_place_files(const struct strings *list, struct error *error);

void tr_built_commands_free(struct built_commands *commands); /* and puts the build's files back */

#endif
