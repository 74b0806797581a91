/* Draws where code and data lie in one layout, alike for both sides. */
#ifndef TR_SIDES_PLACEMENT_H
#define TR_SIDES_PLACEMENT_H

#include "base/index.h"
#include "base/text.h"

enum kind { KIND_TEXT, KIND_RODATA, KIND_DATA, KIND_BSS, KIND_COUNT };

/* The room for a name, which several static functions or variables may have. */
struct slot {
    char *name;
    uint64_t sizes[2]; /* on each side, in whole steps of its alignment */
};

/* The functions and variables of both sides. Starts zeroed. */
struct symbols {
    struct slot *slots[KIND_COUNT];
    size_t counts[KIND_COUNT];
    struct index names[KIND_COUNT];
};

/* Adds one side's. `listing` is what `nm -P` printed. */
void tr_symbols_parse(const char *listing, size_t side, struct symbols *symbols);
void tr_symbols_free(struct symbols *symbols);

/* Assembly for padding of a random size in each kind of section. The caller frees it. */
char *tr_padding_source(uint64_t *random);

/* Adds the link options that keep the padding from being collected as unused. */
void tr_padding_options(struct strings *words);

/* A linker script for GNU ld and lld that puts the symbols in a random order, with random gaps,
 * after the padding. Each has one address, whichever side is linked. The caller frees it. */
char *tr_placement_script(const struct symbols *symbols, uint64_t *random);

#endif
