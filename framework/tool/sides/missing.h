/* Says why a side lacks a folder that the user has. */
#ifndef TR_SIDES_MISSING_H
#define TR_SIDES_MISSING_H

#include "tool/sides/side.h"

/* Why the side has no counterpart of the current folder, for the caller to free; or NULL if it has.
 */
char *tr_missing_folder(const struct built_side *side);

/* The same for a path that leads from there, with the cure. */
char *tr_why_missing(const struct built_side *side, const char *path);

/* If the error quotes a path that is missing from this built_side, it gets that cause, and its
 * cure in place of any other. */
void tr_explain_missing(const void *side, struct error *error);

#endif
