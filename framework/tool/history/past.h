/* All that a search knows of commits and of measuring them, so that it can be simulated. */
#ifndef TR_HISTORY_PAST_H
#define TR_HISTORY_PAST_H

#include "base/text.h"
#include "tool/history/effect.h"

/* One metric of one case that gates, between two commits. */
struct trial_row {
    char *name, *metric;
    double threshold;
    struct effect effect;
};

/* One brief comparison of two commits, in fresh layouts. Starts zeroed. */
struct trial {
    struct trial_row *rows;
    size_t count;
    char *failure; /* why a row may be lacking, or NULL */
};

enum likeness { LIKE_OLD, LIKE_NEW, LIKE_NEITHER /* it can't be measured */ };

/* What a search has learnt of one commit. */
struct search_step {
    const char *commit, *reference;
    enum likeness likeness;
    struct effect effect; /* against the reference */
    const char *failure;
    size_t left; /* the commits that may still be the one */
};

struct past {
    /* Compares the named cases, or with none all that the user chose. False ends the search. */
    bool (*measure)(void *owner, const char *before, const char *after, const struct strings *names,
                    struct trial *trial);
    /* Adds a line of descent from a commit to a later one, both included. */
    void (*line)(void *owner, const char *first, const char *last, struct strings *commits);
    /* For each branch that `commit` merged into `parent`, adds where it forked and then its tip. */
    void (*branches)(void *owner, const char *commit, const char *parent, struct strings *ends);
    void (*tell)(void *owner, const struct search_step *step);
    void *owner;
};

/* These are in trial.c. */
void tr_trial_add(struct trial *trial, const struct trial_row *row); /* a copy */
const struct trial_row *tr_trial_find(const struct trial *trial, const char *name,
                                      const char *metric);
void tr_trial_free(struct trial *trial);

#endif
