/* Finds the repository and resolves revisions. */
#include "tool/sides/repository.h"

#include "base/memory.h"
#include "os/child.h"

#include <string.h>

/* git has quoted the path for a shell. Each submodule is a repository to be trusted too. */
bool tr_git_distrusts(const char *folder, struct error *error)
{
    static const char cure[] = "git config --global --add safe.directory ";
    TR_AUTOFREE char *said =
        tr_git(folder, TR_WORDS("sh", "-c", "git rev-parse --show-toplevel 2>&1 || :"));
    const char *path = said ? strstr(said, cure) : NULL;

    if (!path)
        return TR_FAIL(error, "%s", said ? said : "nothing");
    path += strlen(cure);
    tr_error_set(error,
                 "git refuses %s, as another user owns it\n"
                 "  if you trust it, allow it and its submodules with:\n"
                 "    %s%s\n"
                 "    git -C %s submodule foreach --recursive '%s\"$(pwd -P)\"'",
                 path, cure, path, path, cure);
    return true;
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
    if (tr_git_distrusts(NULL, error))
        return false;
    return TR_FAIL(error,
                   "building commits needs a git working tree, and git says: %s\n"
                   "  run it in your project, or build both sides and use: tare compare OLD NEW",
                   error->text);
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
    TR_AUTO(strings) names =
        tr_git_pieces(root, TR_WORDS("git", "for-each-ref", "--format=%(refname:short)"), "\n");
    const char *other = tr_same(revision, "main")     ? "master"
                        : tr_same(revision, "master") ? "main"
                                                      : NULL;

    for (size_t i = 0; i < names.count; i++)
        if (strchr(names.items[i], '/') && tr_same(strchr(names.items[i], '/') + 1, revision))
            return tr_copy(names.items[i]);
    return tr_copy(tr_strings_has(&names, other) ? other
                                                 : tr_nearest(revision, TR_WORDS_OF(names)));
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
