/* Asks git about ranges, parents and the facts of a commit. Commits are full hashes. */
#ifndef TR_HISTORY_COMMITS_H
#define TR_HISTORY_COMMITS_H

#include "results/json.h"
#include "tool/sides/repository.h"

/* Adds the commits that REV or A..B names, the oldest first. None is an error. */
bool tr_list_commits(const struct repository *repository, const char *range, bool first_parent,
                     struct strings *commits, bool *has_merges, struct error *error);

/* Adds the commits of the two revisions, if the first is a true ancestor of the second. */
bool tr_resolve_ends(const struct repository *repository, char *const *revisions,
                     struct strings *ends, struct error *error);

/* As in struct past. The line takes the first parent wherever that leads to `first`. */
void tr_commit_line(const struct repository *repository, const char *first, const char *last,
                    struct strings *commits);
void tr_commit_branches(const struct repository *repository, const char *commit, const char *parent,
                        struct strings *ends);

/* The short hash and the subject, not escaped. The caller frees it. */
char *tr_commit_title(const struct repository *repository, const char *commit);

/* Adds commit_date, commit_count, commit_parents and commit_subject. */
void tr_put_commit_facts(const struct repository *repository, const char *commit, json_t *context);

#endif
