/* Draws where code and data lie in one layout. */
#ifndef TR_SIDES_PLACEMENT_H
#define TR_SIDES_PLACEMENT_H

#include "base/text.h"

enum kind { KIND_TEXT, KIND_RODATA, KIND_DATA, KIND_BSS, KIND_COUNT };

/* A program's functions and variables. Starts zeroed. */
struct symbols {
    struct strings names[KIND_COUNT];
};

/* `listing` is what `nm -P` printed. */
void tr_symbols_parse(const char *listing, struct symbols *symbols);
void tr_symbols_free(struct symbols *symbols);

/* Assembly for padding of a random size in each kind of section. The caller frees it. */
char *tr_padding_source(uint64_t *random);

/* Adds the link options that keep the padding from being collected as unused. */
void tr_padding_options(struct strings *words);

/* A linker script for GNU ld and lld that puts the symbols in a random order, with random gaps,
 * after the padding. The caller frees it. */
char *tr_placement_script(const struct symbols *symbols, uint64_t *random);

#endif
