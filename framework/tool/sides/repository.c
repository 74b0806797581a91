/* Finds the repository and resolves revisions. */
#include "tool/sides/repository.h"

#include "base/memory.h"
#include "os/child.h"

#include <string.h>

/* git's own words matter: it may be refusing a repository that another user owns. */
char *tr_git_refusal(const char *folder, bool *is_foreign)
{
    static const char cure[] = "git config --global --add safe.directory ";
    char *said = tr_git(folder, TR_WORDS("sh", "-c", "git rev-parse --show-toplevel 2>&1 || :"));
    const char *found = said ? strstr(said, cure) : NULL;

    *is_foreign = found;
    if (!found)
        return said ? said : tr_copy("nothing");

    /* git has quoted the path for a shell. Each submodule is a repository to be trusted too. */
    const char *path = found + strlen(cure);
    char *words = tr_format("git refuses %s, as another user owns it\n"
                            "  if you trust it, allow it and its submodules with:\n"
                            "    %s%s\n"
                            "    git -C %s submodule foreach --recursive '%s\"$(pwd -P)\"'",
                            path, cure, path, path, cure);

    free(said);
    return words;
}

bool tr_repository_open(struct repository *repository, struct error *error)
{
    repository->root = tr_git(NULL, TR_WORDS("git", "rev-parse", "--show-toplevel"));
    repository->prefix = tr_git(NULL, TR_WORDS("git", "rev-parse", "--show-prefix"));
    if (repository->root && repository->prefix) {
        if (repository->prefix[0])
            repository->prefix[strlen(repository->prefix) - 1] = '\0';
        return true;
    }
    if (!tr_child_run(&(struct command){.words = TR_WORDS("git", "--version")}, NULL))
        return TR_FAIL(error, "building commits needs git, which is not installed");

    bool is_foreign;
    TR_AUTOFREE char *why = tr_git_refusal(NULL, &is_foreign);

    if (is_foreign)
        tr_error_set(error, "%s", why);
    else
        tr_error_set(error,
                     "building commits needs a git working tree, and git says: %s\n"
                     "  run it in your project, or build both sides and use: tare compare OLD NEW",
                     why);
    return false;
}

void tr_repository_free(struct repository *repository)
{
    free(repository->root);
    free(repository->prefix);
}

static char *commit_of(const char *root, const char *revision)
{
    TR_AUTOFREE char *name = tr_format("%s^{commit}", revision);

    return tr_git(root, TR_WORDS("git", "rev-parse", "--verify", "--quiet", name));
}

/* A CI checkout often has origin/main and no main, and projects differ on main or master. */
static char *likely_meant(const char *root, const char *revision)
{
    TR_AUTOFREE char *listing =
        tr_git(root, TR_WORDS("git", "for-each-ref", "--format=%(refname:short)"));
    const char *other = tr_same(revision, "main")     ? "master"
                        : tr_same(revision, "master") ? "main"
                                                      : NULL;
    TR_AUTO(strings) names = {0};
    const char *meant = NULL;

    tr_strings_split(&names, listing ? listing : "", "\n");
    for (size_t i = 0; !meant && i < names.count; i++) {
        const char *slash = strchr(names.items[i], '/');

        if (slash && tr_same(slash + 1, revision))
            meant = names.items[i];
    }
    if (!meant && other && tr_strings_has(&names, other))
        meant = other;
    if (!meant)
        meant = tr_nearest(revision, TR_WORDS_OF(names));
    return tr_copy(meant);
}

char *tr_git_resolve(const struct repository *repository, const char *revision, struct error *error)
{
    const char *root = repository->root;
    char *commit = commit_of(root, revision);

    if (commit)
        return commit;

    TR_AUTOFREE char *meant = likely_meant(root, revision);
    TR_AUTOFREE char *shallow =
        tr_git(root, TR_WORDS("git", "rev-parse", "--is-shallow-repository"));
    bool relative = strpbrk(revision, "~^") != NULL;

    if (strstr(revision, ".."))
        tr_error_set(error, "'%s' is a range: give its two ends, as in: tare diff OLD NEW",
                     revision);
    else if (tr_same(shallow, "true") && (relative || !meant))
        tr_error_set(error,
                     "unknown revision '%s': this is a shallow clone, which may lack it\n"
                     "  get the history and the branches with:\n"
                     "    git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'\n"
                     "  or in CI set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)",
                     revision);
    else if (meant && !relative)
        tr_error_set(error, "unknown revision '%s': did you mean %s?", revision, meant);
    else
        tr_error_set(error,
                     "unknown revision '%s'\n"
                     "  name a branch, a tag or a commit; if it is only on the remote: git fetch",
                     revision);
    return NULL;
}
