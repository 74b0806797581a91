/* The symbols of executables and libraries, as binutils' nm gives them. */
#ifndef TR_PROFILE_SYMBOLS_H
#define TR_PROFILE_SYMBOLS_H

#include "base/index.h"
#include "base/text.h"

struct symbol {
    struct binary *binary;
    char *name; /* demangled, and the same for all the parts and clones of a function */
    char *part; /* with any suffix, such as ".cold" */
    char *unit; /* the source file of a static function that has a namesake; or NULL */
    uint64_t start, size;
    bool is_code, is_global;
    bool is_label; /* a static name in assembly, with no type or size */

    bool disassembled;
    struct instruction *code;
    size_t count;
};

struct binary {
    struct binaries *owner;
    char *path;
    struct symbol *symbols; /* by address, and none within another */
    size_t count;
    bool stripped; /* the file itself has only those that it exports */
    bool complete; /* it has the rest, or a file of debug information has */

    struct origin **origins; /* those that have been looked up */
    size_t origin_count;
    struct index addresses; /* of those, in hex */
};

/* Reads each file once. Starts zeroed. */
struct binaries {
    struct binary **items;
    size_t count;
    struct strings remarks; /* what was missing, each in one line with its cure */
    bool lacks_tools;
};

/* What can't be read has no symbols. */
struct binary *tr_binary(struct binaries *binaries, const char *path);
struct symbol *tr_symbol_at(const struct binary *binary, uint64_t address); /* or NULL */
bool tr_is_stub(const struct symbol *symbol); /* it only jumps to a function of another file */
void tr_binaries_free(struct binaries *binaries);

/* Replaces each "0xADDRESS PATH" by the name of the function there, or else of the file. */
void tr_name_addresses(struct strings *names);

/* Runs one of binutils' programs, and adds the lines that it prints. */
void tr_run_binutils(struct binaries *binaries, const char *const *words, struct strings *lines);

/* The name that a reader of the source knows: with no suffix of a clone or a version, and
 * "BENCHMARK(sort)" for that case's body. The caller frees it. */
char *tr_plain_name(const char *name);

/* Fills the binary from the lines of `nm --format=sysv`. */
void tr_parse_symbols(struct binary *binary, const struct strings *lines);

#endif
