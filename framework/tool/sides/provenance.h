/* Says how an executable was built, from the records of the stand-in compilers. */
#ifndef TR_SIDES_PROVENANCE_H
#define TR_SIDES_PROVENANCE_H

#include <jansson.h>

/* Adds `compiler`, `flags` and `link_flags` for `program` and the project's libraries in it, which
 * were built in `folder`. It adds nothing if no compiler was seen to make them. */
void tr_put_provenance(const char *folder, const char *program, json_t *facts);

#endif
