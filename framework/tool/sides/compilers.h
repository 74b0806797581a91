/* Stand-ins for the compilers, which give both sides the same flags and record each call. */
#ifndef TR_SIDES_COMPILERS_H
#define TR_SIDES_COMPILERS_H

#include "base/error.h"
#include "base/text.h"

struct compiler {
    char *name;      /* of its stand-in */
    char *command;   /* shell words that run it */
    uint64_t digest; /* of its version and its file */
};

struct compilers {
    struct compiler *items;
    size_t count;
    struct strings settings;   /* of CC and CXX */
    struct strings companions; /* paths of the tools that go with the user's choice of compiler */
};

void tr_compilers_find(struct compilers *compilers);
void tr_compilers_free(struct compilers *compilers);

struct installation {
    const char *folder;  /* the build's */
    const char *cases;   /* where its cases will run */
    const char *objects; /* ccache's folder, unless the user names one; or NULL for no ccache */
};

/* Writes the stand-ins to `folder`/bin, and adds the settings that make a build use them. Each
 * link then leaves a file in `folder`/links: its folder and its command, as zero-ended words.
 * Each call leaves a record in `folder`/calls. */
bool tr_compilers_install(const struct compilers *compilers,
                          const struct installation *installation, struct strings *settings,
                          struct error *error);

/* A program in `folder`/bin, for a build that has chosen a compiler by its path. Given the path and
 * the shell words that follow it, it prints the path of a stand-in. */
#define TR_ADOPTER "tare_adopt"

/* Its work. Returns the stand-in's path for the caller to free, or NULL. */
char *tr_compilers_adopt(const struct installation *installation, const char *path,
                         const char *words, struct error *error);

#endif
