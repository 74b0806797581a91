/* A function's instructions from objdump, with all that depends on the layout taken out. */
#ifndef TR_PROFILE_DISASSEMBLY_H
#define TR_PROFILE_DISASSEMBLY_H

#include "profile/symbols.h"

struct instruction {
    uint64_t address;
    char *text;   /* with "@" in place of an address */
    size_t jump;  /* the instruction of its own function that the address is of, or TR_ABSENT */
    char *target; /* or else the function or variable, if it has a name */
    bool to_code; /* the address is a function's, even if it has no name */
    bool is_padding;
};

/* Fills the symbol's code unless it has been tried. False if it has none. */
bool tr_disassemble(struct symbol *symbol);

/* The same from the lines of `objdump -d`, for each of the binary's functions that they cover. */
void tr_parse_disassembly(struct binary *binary, const struct strings *lines);

/* Equal for two functions that differ only in addresses and padding. */
uint64_t tr_digest_of(const struct symbol *symbol);

void tr_instructions_free(struct instruction *code, size_t count);

#endif
