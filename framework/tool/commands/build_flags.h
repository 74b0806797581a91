/* The flags of the commands that build commits. */
#ifndef TR_COMMANDS_BUILD_FLAGS_H
#define TR_COMMANDS_BUILD_FLAGS_H

#include "tool/harness/cases.h"
#include "tool/sides/sides.h"

enum { TR_MOST_LAYOUTS = 1000 };

/* A table for a group whose target is a struct builder. */
extern const struct flag tr_build_flags[];

/* The same, for the flags that build two sides differently. */
extern const struct flag tr_side_flags[];

struct builder tr_default_builder(void);
bool tr_check_build_flags(struct builder *builder, const struct command_flags *commands,
                          struct run_options *options, struct error *error); /* after parsing */

#endif
