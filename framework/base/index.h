/* Finds a position by name in constant time, so that work on a suite stays linear. */
#ifndef TR_BASE_INDEX_H
#define TR_BASE_INDEX_H

#include <tare/base.h>

#define TR_ABSENT SIZE_MAX

/* Starts zeroed. It copies the names. */
struct index {
    struct json_t *positions;
};

/* Returns TR_ABSENT; or, changing nothing, the position that the name already has. */
size_t tr_index_add(struct index *index, const char *name, size_t position);
size_t tr_index_find(const struct index *index, const char *name);
void tr_index_free(struct index *index);

/* 64-bit FNV-1a. Stored digests depend on it, so it can never change. */
#define TR_HASH_START UINT64_C(0xcbf29ce484222325)
uint64_t tr_hash(uint64_t hash, const void *bytes, size_t size);

/* With its end, so that texts in a row can't run together. NULL counts as empty. */
uint64_t tr_hash_text(uint64_t hash, const char *text);

#endif
