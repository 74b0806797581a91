/* A table from names to positions, which is a jansson object, and the hash of stored digests. */
#include "base/index.h"

#include "base/memory.h"

#include <jansson.h>
#include <string.h>

uint64_t tr_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

uint64_t tr_hash_text(uint64_t hash, const char *text)
{
    return text ? tr_hash(hash, text, strlen(text) + 1) : tr_hash(hash, "", 1);
}

size_t tr_index_add(struct index *index, const char *name, size_t position)
{
    size_t known = tr_index_find(index, name);

    if (known != TR_ABSENT)
        return known;
    if (!index->positions)
        index->positions = json_object();
    if (json_object_set_new_nocheck(index->positions, name, json_integer((json_int_t)position)) !=
        0)
        tr_out_of_memory();
    return TR_ABSENT;
}

size_t tr_index_find(const struct index *index, const char *name)
{
    const json_t *position = json_object_get(index->positions, name);

    return position ? (size_t)json_integer_value(position) : TR_ABSENT;
}

void tr_index_free(struct index *index)
{
    json_decref(index->positions);
    index->positions = NULL;
}
