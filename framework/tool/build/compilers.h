/* Stand-ins for the compilers, which give both sides the same flags and record each link. */
#ifndef TR_BUILD_COMPILERS_H
#define TR_BUILD_COMPILERS_H

#include "base/error.h"
#include "base/text.h"

/* A setting that stops a stand-in from recording, for when a link is repeated. */
#define TR_UNRECORDED "TARE_RELINKING=1"

struct compiler {
    const char *name; /* of its stand-in */
    char *command;    /* shell words that run it */
    bool is_clang;
};

struct compilers {
    struct compiler *items;
    size_t count;
    uint64_t digest; /* of their versions, and of the variables that steer a build */
};

void tr_compilers_find(struct compilers *compilers);
void tr_compilers_free(struct compilers *compilers);

/* Writes the stand-ins to `folder`/bin, and adds the settings that make a build use them. Each
 * link then leaves a file in `folder`/links: its folder and its command, as zero-ended words. */
bool tr_compilers_install(const struct compilers *compilers, const char *folder,
                          struct strings *settings, struct error *error);

#endif
