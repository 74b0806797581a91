/* The cases that this program declared. */
#ifndef TR_REGISTRY_REGISTRY_H
#define TR_REGISTRY_REGISTRY_H

#include "base/error.h"
#include "registry/axis.h"

#include <tare.h>

/* One row of one declaration. */
struct listed_case {
    const struct tare_case *family;
    size_t row;
    char *name;
};

/* Every case, by file and line, or the first fault in the declarations. Free the list either way.
 */
bool tr_registry_list(struct listed_case **cases, size_t *count, struct error *error);
void tr_listed_free(struct listed_case *cases, size_t count);

/* Finds one case and leaves the others undescribed. *row is a guess at first, then the answer. */
const struct tare_case *tr_registry_find(const char *name, size_t *row);

/* Forgets every case so far. */
void tr_registry_clear(void);

/* The full name of a variant's baseline, which the caller frees; or NULL. */
char *tr_listed_baseline(const struct listed_case *listed);

#endif
