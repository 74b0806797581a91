/* One call of a compiler: what its words mean, and the record that a stand-in keeps of it. */
#ifndef TR_SIDES_CALL_H
#define TR_SIDES_CALL_H

#include "base/text.h"

enum role { ROLE_OPTION, ROLE_OBJECT, ROLE_SOURCE, ROLE_LIBRARY };

bool tr_takes_value(const char *option);
enum role tr_role_of(const char *word);

/* Starts zeroed. */
struct call {
    struct strings options; /* in order, without -c and -o */
    struct strings sources;
    struct strings others; /* objects, libraries, and files of no known kind */
    const char *output;    /* as given; or NULL */
    const char *rule;      /* the file that -MF names; or NULL */
    bool compiles;         /* to objects, with -c */
    bool links;
    bool lists_headers; /* with -MD or -MMD */
    bool plain;         /* its sources can be compiled apart, to objects of any name */
};

/* `words` are the arguments, and must outlast the call. */
void tr_call_parse(const struct strings *words, struct call *call);
void tr_call_free(struct call *call);

/* The options that shape code, as text for the caller to free. Those that name folders, turn
 * warnings on or list headers are left out, and only the last -O is kept. It starts with the word
 * "unoptimised" if that is so, where a compiler that `optimises` needs no -O. */
char *tr_code_flags(const struct strings *options, bool optimises);

/* Adds a word; or for @FILE, the words in that file, as gcc and clang read them. */
void tr_add_argument(const char *word, struct strings *words);

/* Adds each file that a make rule names, as a path from `folder`. */
void tr_rule_files(const char *rule, const char *folder, struct strings *paths);

/* A record is a list of words: these, and then the absolute path of each file that was read. The
 * output is empty if it is not known. */
enum { CALL_OUTPUT, CALL_COMPILER, CALL_FLAGS, CALL_READS };

struct records {
    struct strings *items;
    size_t count;
};

/* The "calls" or the "links" of the build in `folder`. An output has only its last call. */
struct records tr_records_read(const char *folder, const char *kind);
void tr_records_free(struct records *records);

#endif
