/* Only git's plumbing is used, whose output no setting changes. */
#include "tool/history/commits.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/number.h"
#include "results/results.h"

#include <string.h>
#include <time.h>

static bool git_says(const struct repository *repository, const char *const *words,
                     const char *answer)
{
    TR_AUTOFREE char *output = tr_git(repository->root, words);

    return tr_same(output, answer);
}

static bool is_shallow(const struct repository *repository)
{
    return git_says(repository, TR_WORDS("git", "rev-parse", "--is-shallow-repository"), "true");
}

static bool is_ancestor(const struct repository *repository, const char *commit, const char *of)
{
    return git_says(repository, TR_WORDS("git", "merge-base", "--is-ancestor", commit, of), "");
}

static bool add_resolved(const struct repository *repository, const char *revision,
                         struct strings *commits, struct error *error)
{
    if (*revision == '^' || *revision == '-')
        return TR_FAIL(error, "'%s' is not a revision\n  name a branch, a tag or a commit",
                       revision);

    TR_AUTOFREE char *commit = tr_git_resolve(repository, revision, error);

    if (commit)
        tr_strings_add(commits, commit);
    return commit != NULL;
}

static bool list_range(const struct repository *repository, const char *from, const char *to,
                       bool first_parent, struct strings *commits, bool *has_merges,
                       struct error *error)
{
    TR_AUTO(strings) ends = {0};

    if (!add_resolved(repository, from, &ends, error) ||
        !add_resolved(repository, to, &ends, error))
        return false;

    TR_AUTOFREE char *range = tr_format("%s..%s", ends.items[0], ends.items[1]);
    TR_AUTO(strings) listed =
        tr_git_pieces(repository->root,
                      TR_WORDS("git", "rev-list", "--reverse",
                               first_parent ? "--first-parent" : "--topo-order", range, "--"),
                      "\n");

    tr_strings_add_all(commits, TR_WORDS_OF(listed));
    *has_merges |=
        !git_says(repository, TR_WORDS("git", "rev-list", "--merges", "-1", range, "--"), "");
    if (tr_same(ends.items[0], ends.items[1]))
        return TR_FAIL(error,
                       "%s..%s has no commits, as its ends are the same\n"
                       "  for that one commit: tare run %.12s",
                       from, to, ends.items[1]);
    return listed.count || TR_FAIL(error,
                                   "%s..%s has no commits, as %s is the older\n"
                                   "  put it first: tare run %.12s..%.12s",
                                   from, to, to, ends.items[1], ends.items[0]);
}

bool tr_list_commits(const struct repository *repository, const char *range, bool first_parent,
                     struct strings *commits, bool *has_merges, struct error *error)
{
    const char *dots = strstr(range, "..");

    if (!dots)
        return add_resolved(repository, range, commits, error);
    if (dots[2] == '.' || strstr(dots + 2, "..") || tr_same(range, ".."))
        return TR_FAIL(error,
                       "'%s' is not a range that tare takes\n"
                       "  write A..B, with two dots, for the commits that B has and A lacks",
                       range);

    TR_AUTOFREE char *from = tr_copy_bytes(range, (size_t)(dots - range));

    return list_range(repository, *from ? from : "HEAD", dots[2] ? dots + 2 : "HEAD", first_parent,
                      commits, has_merges, error);
}

static bool not_an_ancestor(const struct repository *repository, char *const *revisions,
                            char *const *ends, struct error *error)
{
    TR_AUTOFREE char *base =
        tr_git(repository->root, TR_WORDS("git", "merge-base", ends[0], ends[1]));

    tr_error_set(error, "%s is not an ancestor of %s", revisions[0], revisions[1]);
    if (tr_same(base, ends[1]))
        tr_error_set(error,
                     "%s, but comes after it\n  put the older first: tare bisect %.12s %.12s",
                     error->text, ends[1], ends[0]);
    else if (base)
        tr_error_set(error, "%s\n  start from their merge base: tare bisect %.12s %.12s",
                     error->text, base, ends[1]);
    else if (is_shallow(repository))
        tr_error_set(error, "%s in this shallow clone\n  get the history: git fetch --unshallow",
                     error->text);
    else
        tr_error_set(error,
                     "%s, and they share no history\n  to compare the two: tare diff %.12s %.12s",
                     error->text, ends[0], ends[1]);
    return false;
}

bool tr_resolve_ends(const struct repository *repository, char *const *revisions,
                     struct strings *ends, struct error *error)
{
    if (!add_resolved(repository, revisions[0], ends, error) ||
        !add_resolved(repository, revisions[1], ends, error))
        return false;
    if (tr_same(ends->items[0], ends->items[1]))
        return TR_FAIL(error,
                       "%s and %s are the same commit\n"
                       "  for OLD, name one from before the change",
                       revisions[0], revisions[1]);
    return is_ancestor(repository, ends->items[0], ends->items[1]) ||
           not_an_ancestor(repository, revisions, ends->items, error);
}

void tr_commit_line(const struct repository *repository, const char *first, const char *last,
                    struct strings *commits)
{
    TR_AUTOFREE char *range = tr_format("%s..%s", first, last);
    /* Each row is a commit and then its parents, and `last` has the first. */
    TR_AUTO(strings) rows = tr_git_pieces(
        repository->root,
        TR_WORDS("git", "rev-list", "--ancestry-path", "--topo-order", "--parents", range, "--"),
        "\n");
    TR_AUTO(strings) backwards = {0};
    TR_AUTO(index) descendants = {0};
    size_t length = strlen(first);

    for (size_t i = 0; i < rows.count; i++) {
        rows.items[i][length] = '\0';
        tr_index_add(&descendants, rows.items[i], i);
    }
    for (size_t at = 0; at < rows.count;) {
        char *parents = rows.items[at] + length + 1;

        tr_strings_add(&backwards, rows.items[at]);
        at = TR_ABSENT;
        for (const char *parent; at == TR_ABSENT && (parent = strsep(&parents, " "));)
            at = tr_same(parent, first) ? rows.count : tr_index_find(&descendants, parent);
    }
    tr_strings_add(commits, first);
    for (size_t i = backwards.count; i-- > 0;)
        tr_strings_add(commits, backwards.items[i]);
}

void tr_commit_branches(const struct repository *repository, const char *commit, const char *parent,
                        struct strings *ends)
{
    TR_AUTO(strings) family = tr_git_pieces(
        repository->root, TR_WORDS("git", "rev-list", "--parents", "-1", commit, "--"), " ");

    for (size_t i = 1; i < family.count; i++) {
        const char *tip = family.items[i];
        TR_AUTOFREE char *base =
            tr_git(repository->root, TR_WORDS("git", "merge-base", parent, tip));

        if (base && !tr_same(base, tip))
            tr_strings_add_all(ends, TR_WORDS(base, tip));
    }
}

/* rev-list puts a line with the hash before the format's. */
static char *formatted(const struct repository *repository, const char *commit, const char *format)
{
    TR_AUTOFREE char *output =
        tr_git(repository->root,
               TR_WORDS("git", "rev-list", "-1", "--encoding=UTF-8", format, commit, "--"));
    const char *end = output ? strchr(output, '\n') : NULL;

    return tr_copy(end ? end + 1 : "");
}

char *tr_commit_title(const struct repository *repository, const char *commit)
{
    TR_AUTOFREE char *subject = formatted(repository, commit, "--format=%s");

    return *subject ? tr_format("%.12s (%s)", commit, subject) : tr_format("%.12s", commit);
}

/* The commit's own text has them even where a shallow clone ends. */
static void put_parents(const struct repository *repository, const char *commit, json_t *context)
{
    TR_AUTOFREE char *text =
        tr_git(repository->root, TR_WORDS("git", "cat-file", "commit", commit));
    char *rest = text;
    TR_AUTO(strings) parents = {0};

    for (const char *line; (line = strsep(&rest, "\n")) && *line;)
        if (tr_starts_with(line, "parent "))
            tr_strings_add(&parents, line + strlen("parent "));
    tr_json_put_strings(context, "commit_parents", &parents);
}

void tr_put_commit_facts(const struct repository *repository, const char *commit, json_t *context)
{
    TR_AUTOFREE char *time = formatted(repository, commit, "--format=%ct");
    char stamp[32];
    TR_AUTOFREE char *count =
        tr_git(repository->root, TR_WORDS("git", "rev-list", "--count", commit, "--"));
    uint64_t number;
    struct tm date;

    if (tr_parse_count(time, &number) && gmtime_r(&(time_t){(time_t)number}, &date) &&
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &date))
        tr_json_put_text(context, "commit_date", stamp);
    /* A shallow clone would count only the commits that it has. */
    if (count && !is_shallow(repository) && tr_parse_count(count, &number))
        tr_json_put_count(context, "commit_count", number);
    put_parents(repository, commit, context);
    tr_context_put(context, "commit_subject", formatted(repository, commit, "--format=%s"));
}
