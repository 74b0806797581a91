/* Checks out what git has stored. `git archive` would drop what is marked export-ignore, as
 * benchmarks often are, and `git worktree` would leave a trace in the repository. */
#include "tool/sides/export.h"

#include "base/memory.h"
#include "os/child.h"
#include "tool/sides/lfs.h"
#include "tool/sides/tree.h"

#include <string.h>

/* With none of the settings that would write to the repository or narrow the checkout. */
#define PRIVATE_GIT(git_dir)                                                                       \
    "git", "--git-dir", git_dir, "--work-tree=.", "-c", "core.splitIndex=false", "-c",             \
        "core.sparseCheckout=false", "-c", "core.fsmonitor=", "-c", "submodule.recurse=false",     \
        "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", \
        "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.clean=", "-c",        \
        "filter.lfs.required=false"

/* A submodule that has since been moved or removed is still stored under its name. */
static char *stored_submodule(const char *git_dir, const struct module *parent, const char *path)
{
    TR_AUTO(strings) entries = tr_git_pieces(parent->target,
                                             TR_WORDS("git", "config", "-z", "-f", ".gitmodules",
                                                      "--get-regexp", "^submodule\\..*\\.path$"),
                                             NULL);

    for (size_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i] + strlen("submodule."), *end = strstr(name, ".path\n");

        if (end && tr_same(end + strlen(".path\n"), path))
            return tr_format("%s/modules/%.*s", git_dir, (int)(end - name), name);
    }
    return NULL;
}

static bool has_commit(const struct module *part, const char *git_dir, const char *commit)
{
    struct command command = {
        TR_WORDS("git", "--git-dir", git_dir, "--work-tree=.", "cat-file", "-e", commit),
        part->target, TR_WORDS(TR_WITHOUT_GIT), NULL};

    return git_dir && tr_child_run(&command, NULL);
}

static bool export_submodule(struct copying *copying, const struct module *parent,
                             const char *git_dir, const char *path, const char *commit)
{
    TR_AUTOFREE char *checkout = tr_path(parent->checkout, path), *present = NULL;
    TR_AUTOFREE char *target = tr_path(parent->target, path), *name = tr_path(parent->name, path);
    TR_AUTOFREE char *stored = stored_submodule(git_dir, parent, path);
    struct module part = {checkout, target, name};

    if (tr_exists(checkout, ".git") && !(present = tr_git_dir(copying, checkout)))
        return false;
    if (has_commit(parent, present, commit))
        return tr_export_commit(copying, &part, present, commit);
    if (has_commit(parent, stored, commit))
        return tr_export_commit(copying, &part, stored, commit);
    if (present)
        return TR_FAIL(copying->error,
                       "the submodule %s lacks the commit %s\n"
                       "  fetch it with: git -C '%s' fetch origin %s",
                       name, commit, checkout, commit);
    tr_strings_add(&copying->snapshot->absent, name);
    return true;
}

/* As tr_own_objects, with an index of its own too. */
static char *keep_apart(struct copying *copying, const struct module *part,
                        struct strings *settings)
{
    char *objects = tr_own_objects(copying, part, settings);

    if (objects)
        tr_strings_addf(settings, "GIT_INDEX_FILE=%s.index", objects);
    return objects;
}

static bool export_tree(struct copying *copying, const struct module *part, const char *git_dir,
                        const char *tree, const char *const *settings)
{
    struct command checkout = {TR_WORDS(PRIVATE_GIT(git_dir), "read-tree", "--reset", "-u", tree),
                               part->target, settings, copying->log};
    TR_AUTO(strings) entries = {0}, large = {0};
    bool ok = (tr_child_run(&checkout, NULL) ||
               TR_FAIL_WITH_LOG(copying->error, copying->log, "git can't check out the commit")) &&
              tr_git_list(copying, part->target, settings,
                          TR_WORDS(PRIVATE_GIT(git_dir), "ls-tree", "-rz", tree), &entries) &&
              tr_git_list(copying, part->target, settings,
                          TR_WORDS(PRIVATE_GIT(git_dir), TR_LIST_LFS), &large) &&
              tr_lfs_fill(copying, part, git_dir, &large);

    for (size_t i = 0; ok && i < entries.count; i++) {
        static const char mark[] = "160000 commit ";
        char *tab = strchr(entries.items[i], '\t');

        if (tab && tr_starts_with(entries.items[i], mark)) {
            *tab = '\0';
            ok = export_submodule(copying, part, git_dir, tab + 1, entries.items[i] + strlen(mark));
        }
    }
    return ok;
}

bool tr_export_commit(struct copying *copying, const struct module *part, const char *git_dir,
                      const char *commit)
{
    TR_AUTO(strings) settings = {0};
    TR_AUTOFREE char *own = keep_apart(copying, part, &settings);

    return own && tr_borrow_objects(copying, part, git_dir, own) &&
           export_tree(copying, part, git_dir, commit, TR_WORDS_OF(settings)) &&
           tr_write_git(copying, part, git_dir, own, commit);
}

/* The tree is written before objects are borrowed, or git would renew the dates of those it finds.
 */
bool tr_export_entries(struct copying *copying, const struct module *part, const char *git_dir,
                       const struct strings *entries)
{
    static const char script[] =
        "\"$@\" update-index -z --index-info <\"$0\" && \"$@\" write-tree --missing-ok && "
        "rm \"$GIT_INDEX_FILE\"";
    TR_AUTO(strings) settings = {0}, tree = {0};
    TR_AUTOFREE char *listing = tr_path(copying->scratch, "entries");
    TR_AUTOFREE char *own = keep_apart(copying, part, &settings);

    return own && tr_write_words(listing, entries, copying->error) &&
           tr_git_list(copying, part->target, TR_WORDS_OF(settings),
                       TR_WORDS("sh", "-c", script, listing, PRIVATE_GIT(git_dir)), &tree) &&
           tr_borrow_objects(copying, part, git_dir, own) &&
           export_tree(copying, part, git_dir, tr_trim(tree.items[0]), TR_WORDS_OF(settings));
}
