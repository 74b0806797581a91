/* Runs git. */
#include "os/git.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/files.h"
#include "os/stamp.h"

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

static struct strings list(const char *folder, const char *const *words)
{
    struct command command = {words, folder, TR_WORDS(TR_WITHOUT_GIT, "GIT_OPTIONAL_LOCKS=0"),
                              NULL};
    struct strings entries = {0};
    TR_AUTO(text) out = {0};

    tr_child_run(&command, &out);
    tr_split_words(&out, &entries);
    return entries;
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
    char *root = tr_git(folder, TR_WORDS("git", "rev-parse", "--show-toplevel"));

    if (!root)
        return false;

    TR_AUTO(strings) tracked =
        list(root, TR_WORDS("git", "ls-files", "-z", "--recurse-submodules"));
    TR_AUTO(strings) changes = list(root, TR_WORDS(STATUS, "-z", "--no-renames")), others = {0};
    TR_AUTO(index) changed = {0};
    double linked = tr_stamp(executable).written;
    bool made = has_namesake(&tracked, source);

    if (!made) {
        others = list(root, TR_WORDS("git", "ls-files", "-z", "--others"));
        made = has_namesake(&others, source);
    }
    for (size_t i = 0; i < changes.count; i++)
        tr_index_add(&changed, changes.items[i] + sizeof "XY", i);
    for (size_t i = 0; made && i < tracked.count; i++) {
        TR_AUTOFREE char *path = tr_path(root, tracked.items[i]);

        made = tr_stamp(path).written <= linked ||
               tr_index_find(&changed, tracked.items[i]) != TR_ABSENT;
    }
    free(root);
    return made;
}
