/* Runs git. */
#include "os/git.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/files.h"
#include "os/stamp.h"

static const char *const settings[] = {TR_WITHOUT_GIT, "GIT_OPTIONAL_LOCKS=0", NULL};

char *tr_git(const char *folder, const char *const *words)
{
    TR_AUTO(text) out = {0};

    if (!tr_child_run(&(struct command){words, folder, settings, NULL}, &out))
        return NULL;
    if (out.length && out.data[out.length - 1] == '\n')
        out.data[out.length - 1] = '\0';
    return tr_text_take(&out);
}

struct strings tr_git_pieces(const char *folder, const char *const *words, const char *separators)
{
    struct strings pieces = {0};

    tr_child_list(&(struct command){words, folder, settings, NULL}, separators, &pieces);
    return pieces;
}

/* To compare a file, Git LFS stores a copy of it, and installs its hooks. */
static const char status_script[] = "store=$(mktemp -d)\n"
                                    "trap 'rm -rf \"$store\"' EXIT\n"
                                    "git -c lfs.storage=\"$store\" -c core.hooksPath=/dev/null "
                                    "status --porcelain --untracked-files=no \"$@\"";
#define STATUS "sh", "-c", status_script, "sh"

char *tr_git_head(const char *folder, bool *dirty)
{
    char *commit = tr_git(folder, TR_WORDS("git", "rev-parse", "--verify", "--quiet", "HEAD"));
    TR_AUTOFREE char *changes = commit ? tr_git(folder, TR_WORDS(STATUS)) : NULL;

    *dirty = !tr_same(changes, "");
    return commit;
}

static bool has_namesake(const struct strings *paths, const char *source)
{
    for (size_t i = 0; i < paths->count; i++)
        if (tr_same(tr_base_name(paths->items[i]), tr_base_name(source)))
            return true;
    return false;
}

/* A file that differs from the commit doesn't count, as `dirty` already says that. */
bool tr_git_may_have_made(const char *folder, const char *executable, const char *source)
{
    TR_AUTOFREE char *root = tr_git(folder, TR_WORDS("git", "rev-parse", "--show-toplevel"));

    if (!root)
        return false;

    TR_AUTO(strings) tracked =
        tr_git_pieces(root, TR_WORDS("git", "ls-files", "-z", "--recurse-submodules"), NULL);
    TR_AUTO(strings) changes = tr_git_pieces(root, TR_WORDS(STATUS, "-z", "--no-renames"), NULL);
    TR_AUTO(index) changed = {0};
    double linked = tr_stamp(executable).written;

    for (size_t i = 0; i < changes.count; i++)
        tr_index_add(&changed, changes.items[i] + sizeof "XY", i);
    for (size_t i = 0; i < tracked.count; i++) {
        TR_AUTOFREE char *path = tr_path(root, tracked.items[i]);

        if (tr_stamp(path).written > linked &&
            tr_index_find(&changed, tracked.items[i]) == TR_ABSENT)
            return false;
    }
    if (has_namesake(&tracked, source))
        return true;

    TR_AUTO(strings) others =
        tr_git_pieces(root, TR_WORDS("git", "ls-files", "-z", "--others"), NULL);

    return has_namesake(&others, source);
}
