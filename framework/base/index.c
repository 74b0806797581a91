/* An open-addressed hash table from names to positions. */
#include "base/index.h"

#include "base/memory.h"

#include <string.h>

struct index_slot {
    const char *name;
    size_t position;
};

uint64_t tr_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static struct index_slot *slot_of(const struct index *index, const char *name)
{
    uint64_t hash = tr_hash(TR_HASH_START, name, strlen(name));

    for (size_t at = (size_t)(hash ^ hash >> 32);; at++) {
        struct index_slot *slot = &index->slots[at & (index->capacity - 1)];

        if (!slot->name || strcmp(slot->name, name) == 0)
            return slot;
    }
}

static void enlarge(struct index *index)
{
    struct index old = *index;

    index->capacity = old.capacity ? 2 * old.capacity : 16;
    index->slots = tr_alloc(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name)
            *slot_of(index, old.slots[i].name) = old.slots[i];
    free(old.slots);
}

size_t tr_index_add(struct index *index, const char *name, size_t position)
{
    if (2 * index->count >= index->capacity)
        enlarge(index);

    struct index_slot *slot = slot_of(index, name);

    if (slot->name)
        return slot->position;
    *slot = (struct index_slot){name, position};
    index->count++;
    return TR_ABSENT;
}

size_t tr_index_find(const struct index *index, const char *name)
{
    const struct index_slot *slot = index->count ? slot_of(index, name) : NULL;

    return slot && slot->name ? slot->position : TR_ABSENT;
}

void tr_index_free(struct index *index)
{
    free(index->slots);
    *index = (struct index){0};
}
