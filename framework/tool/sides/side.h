/* One side of a comparison of commits, as it goes from a revision to executables. */
#ifndef TR_SIDES_SIDE_H
#define TR_SIDES_SIDE_H

#include "runner/options.h"
#include "tool/sides/cache.h"
#include "tool/sides/layouts.h"
#include "tool/sides/setting.h"
#include "tool/sides/snapshot.h"

#include <jansson.h>

/* Told what is being done, and what is doubtful. */
typedef void tr_teller(const char *format, ...) TARE_PRINTF_(1, 2);

/* A revision that stands for the working tree as the previous `tare diff` measured it. */
#define TR_LAST "--last"

/* What all builds share. */
struct builder {
    /* The caller fills these. */
    struct recipe recipe;
    struct variation variations[2]; /* of the old side and the new */
    struct strings suite_flags;
    struct strings harness;      /* as in struct program, but for no side; or empty */
    struct run_options *options; /* with that, for the commands' first runs */
    struct layout_count {
        uint64_t most;
        bool given; /* so there are that many, whatever their links cost */
    } layouts;
    const char *cache_flag;
    bool rebuild, from_last;
    struct repository repository;
    tr_teller *progress;
    void (*waiting)(const char *status); /* told often during a wait, and NULL at its end */

    struct setting settings[2];
    struct strings suite; /* paths from the top of the repository */
    struct build_cache cache;
    char *objects;       /* as in struct installation */
    struct copy *copies; /* the latest first */
    size_t folders;      /* how many have been numbered */
    uint64_t random;
};

/* Some sources, and their clean build. Sides of one commit and setting share it. */
struct copy {
    struct copy *next;
    char *commit; /* or NULL */
    const struct setting *setting;
    struct snapshot snapshot;
    struct site site;
    struct building building;
    char *pristine; /* of the working tree: its sources as they were before the build; or NULL */
};

struct built_program {
    char *name;  /* the same on both sides, and unique on each */
    char *path;  /* relative to site.output; NULL if this side lacks it */
    char *built; /* its absolute path */
    json_t *facts;
    struct strings executables;    /* one for each layout, to be linked before it is used */
    struct layouts *layouts;       /* which both sides share; or NULL if it runs as built */
    const struct relinks *relinks; /* this side's part of those; or NULL */
    struct strings libraries;      /* as built; a layout has its own copies beside its executable */
};

/* The commands, as one side runs them. */
struct built_commands {
    struct strings harness;  /* empty if there are none */
    struct strings lists;    /* for each layout, a file that lists what to put in place */
    struct strings as_built; /* the same words for the build's own files */
    char *as_built_list;     /* a file with those */
    double seconds;          /* to link a layout */
};

struct built_side {
    const struct repository *repository;
    const struct strings *suite;
    struct setting *setting;
    tr_teller *tell;
    char *label;
    char *commit;   /* or for the working tree, the commit that it is based on; or NULL */
    bool is_commit; /* and not the working tree */
    bool is_last, dirty;
    struct copy *copy;              /* the builder's */
    struct built_program *programs; /* in the same order on both sides */
    size_t program_count;
    size_t benchmark_count; /* the programs after so many are files that the commands run */
    struct built_commands commands;
};

#endif
