/* Runs git. */
#include "os/git.h"

#include "base/memory.h"
#include "os/child.h"

char *tr_git(const char *folder, const char *const *words)
{
    struct command command = {words, folder, TR_WORDS(TR_WITHOUT_GIT, "GIT_OPTIONAL_LOCKS=0"),
                              NULL};
    struct text out = {0};

    if (!tr_child_run(&command, &out)) {
        tr_text_free(&out);
        return NULL;
    }
    if (out.length && out.data[out.length - 1] == '\n')
        out.data[out.length - 1] = '\0';
    return tr_text_take(&out);
}

char *tr_git_head(const char *folder, bool *dirty)
{
    /* To compare a file, Git LFS stores a copy of it, and installs its hooks. */
    static const char status[] = "store=$(mktemp -d)\n"
                                 "trap 'rm -rf \"$store\"' EXIT\n"
                                 "git -c lfs.storage=\"$store\" -c core.hooksPath=/dev/null "
                                 "status --porcelain --untracked-files=no";
    char *commit = tr_git(folder, TR_WORDS("git", "rev-parse", "--verify", "--quiet", "HEAD"));
    char *changes = commit ? tr_git(folder, TR_WORDS("sh", "-c", status)) : NULL;

    *dirty = !tr_same(changes, "");
    free(changes);
    return commit;
}
