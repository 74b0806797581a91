/* Link commands, as the stand-in compilers recorded them. */
#ifndef TR_SIDES_LINK_H
#define TR_SIDES_LINK_H

#include "tool/sides/call.h"

struct link {
    char *folder;         /* where it ran */
    char *output;         /* absolute */
    char *name;           /* the file name by which the loader looks for the output */
    struct strings words; /* the compiler and its arguments, without -o and without stripping */
    enum role *roles;     /* of each word */
    bool shared;
};

struct links {
    struct link *items;
    size_t count;
};

/* `record` is the folder, the compiler and its arguments. False if they are not a link. */
bool tr_link_parse(const struct strings *record, struct link *link);
void tr_link_free(struct link *link);

/* Whether a word of `link` brings in the shared library that `library` made. */
bool tr_link_uses(const struct link *link, size_t word, const struct link *library);

/* The real path of the file that a word names, or finds in the -L folders; or NULL. The caller
 * frees it. */
char *tr_link_input(const struct link *link, size_t word);

/* Of the build in `folder`, the links of the project's shared libraries that `program` needs, each
 * before its users, and last the program's own; or none if that was not recorded. With no program,
 * the last link of each output that is still there, in the order in which they ran. */
struct links tr_links_read(const char *folder, const char *program);
/* Whether one of them writes the file, and whether one takes it as a library. */
bool tr_links_make(const struct links *links, const char *path);
bool tr_links_use(const struct links *links, const char *path);
void tr_links_free(struct links *links);

#endif
