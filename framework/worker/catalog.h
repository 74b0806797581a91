/* The instruments that this process could use: built in, linked in, and loaded from plugins. */
#ifndef TR_WORKER_CATALOG_H
#define TR_WORKER_CATALOG_H

#include "base/error.h"

#include <tare/instrument.h>

struct catalog_item {
    struct tare_instrument instrument;
    enum { BUILT_IN, LINKED_IN, PLUGGED_IN } origin;
};

struct catalog {
    struct catalog_item *items;
    size_t count;
};

/* Starts with those, up to a NULL, and the linked ones. False if one is malformed. Free it either
 * way. */
bool tr_catalog_init(struct catalog *catalog, const struct tare_instrument *const *built_in,
                     struct error *error);
bool tr_catalog_load(struct catalog *catalog, const char *plugin_path, struct error *error);

/* NULL, with the nearest id in the error, if there is none. */
const struct tare_instrument *tr_catalog_find(const struct catalog *catalog, const char *id,
                                              struct error *error);
void tr_catalog_free(struct catalog *catalog);

#endif
