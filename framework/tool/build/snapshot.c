/* Copies a commit or the working tree. `git archive` would drop what is marked export-ignore, as
 * benchmarks often are, and `git worktree` would leave a trace in the repository. */
#include "tool/build/snapshot.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/interrupt.h"
#include "tool/build/tree.h"

#include <stdio.h>
#include <string.h>

/* A repository or one of its submodules, and where it goes. */
struct module {
    const char *checkout; /* in the user's working tree; it need not exist */
    const char *target;
    const char *name; /* its path from the top, for people */
};

struct copying {
    struct snapshot *snapshot;
    char *index_setting, *log;
    struct error *error;
};

static bool list(struct copying *copying, const char *folder, const char *const *words,
                 struct strings *entries)
{
    struct command command = {words, folder, TR_WORDS(TR_WITHOUT_GIT), copying->log};
    struct text out = {0};
    bool ok = tr_child_run(&command, &out);

    tr_split_words(&out, entries);
    tr_text_free(&out);
    return ok || TR_FAIL_WITH_LOG(copying->error, copying->log, "git can't list the files");
}

/* A submodule that has since been moved or removed is still stored under its name. */
static char *stored_submodule(const char *git_dir, const struct module *parent, const char *path)
{
    struct command command = {
        TR_WORDS("git", "config", "-z", "-f", ".gitmodules", "--get-regexp", "\\.path$"),
        parent->target, TR_WORDS(TR_WITHOUT_GIT), NULL};
    struct text out = {0};
    struct strings entries = {0};
    char *found = NULL;

    tr_child_run(&command, &out);
    tr_split_words(&out, &entries);
    for (size_t i = 0; !found && i < entries.count; i++) {
        char *end = strstr(entries.items[i], ".path\n");

        if (end && tr_starts_with(entries.items[i], "submodule.") &&
            tr_same(end + strlen(".path\n"), path)) {
            *end = '\0';
            found = tr_format("%s/modules/%s", git_dir, entries.items[i] + strlen("submodule."));
        }
    }
    tr_strings_free(&entries);
    tr_text_free(&out);
    return found;
}

static bool export_commit(struct copying *copying, const struct module *part, const char *git_dir,
                          const char *commit);

static char *git_dir_of(const char *checkout)
{
    return tr_exists(checkout, ".git")
               ? tr_git(checkout, TR_WORDS("git", "rev-parse", "--absolute-git-dir"))
               : NULL;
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
    char *checkout = tr_path(parent->checkout, path), *target = tr_path(parent->target, path);
    char *name = tr_path(parent->name, path);
    char *present = git_dir_of(checkout), *stored = stored_submodule(git_dir, parent, path);
    struct module part = {checkout, target, name};
    bool ok = true;

    if (has_commit(parent, present, commit))
        ok = export_commit(copying, &part, present, commit);
    else if (has_commit(parent, stored, commit))
        ok = export_commit(copying, &part, stored, commit);
    else if (present)
        ok = TR_FAIL(copying->error,
                     "the submodule %s lacks the commit %s\n"
                     "  fetch it with: git -C '%s' fetch origin %s",
                     name, commit, checkout, commit);
    else
        tr_strings_add(&copying->snapshot->absent, name);
    free(stored);
    free(present);
    free(name);
    free(target);
    free(checkout);
    return ok;
}

/* With an index of its own, and none of the settings that would write to the repository or narrow
 * the checkout. */
#define PRIVATE_GIT(git_dir)                                                                       \
    "git", "--git-dir", git_dir, "--work-tree=.", "-c", "core.splitIndex=false", "-c",             \
        "core.sparseCheckout=false", "-c", "core.fsmonitor=", "-c", "submodule.recurse=false",     \
        "-c", "core.hooksPath=/dev/null"

static bool export_commit(struct copying *copying, const struct module *part, const char *git_dir,
                          const char *commit)
{
    struct command checkout = {TR_WORDS(PRIVATE_GIT(git_dir), "read-tree", "--reset", "-u", commit),
                               part->target, TR_WORDS(TR_WITHOUT_GIT, copying->index_setting),
                               copying->log};
    struct strings entries = {0};

    remove(strchr(copying->index_setting, '=') + 1);

    bool ok = tr_make_folder(part->target, copying->error) &&
              (tr_child_run(&checkout, NULL) ||
               TR_FAIL_WITH_LOG(copying->error, copying->log, "git can't check out the commit")) &&
              list(copying, part->target, TR_WORDS(PRIVATE_GIT(git_dir), "ls-tree", "-rz", commit),
                   &entries);

    for (size_t i = 0; ok && i < entries.count; i++) {
        static const char mark[] = "160000 commit ";
        char *tab = strchr(entries.items[i], '\t');

        if (tab && tr_starts_with(entries.items[i], mark)) {
            *tab = '\0';
            ok = export_submodule(copying, part, git_dir, tab + 1, entries.items[i] + strlen(mark));
        }
    }
    tr_strings_free(&entries);
    return ok;
}

/* What the user's own builds left behind would pass for up to date, though built differently. */
static bool is_leftover(const char *checkout, const char *path)
{
    char *whole = tr_path(checkout, path);
    enum file_kind kind = tr_file_kind(whole);
    bool leftover = kind == FILE_OBJECT || kind == FILE_BINARY;

    for (char *slash; !leftover && (slash = strrchr(whole + strlen(checkout) + 1, '/'));) {
        *slash = '\0';
        leftover = tr_exists(whole, "CMakeCache.txt") || tr_exists(whole, "meson-private") ||
                   tr_exists(whole, "CACHEDIR.TAG");
    }
    free(whole);
    return leftover;
}

static bool copy_checkout(struct copying *copying, const struct module *part);

static bool copy_entry(struct copying *copying, const struct module *parent, const char *path)
{
    char *from = tr_path(parent->checkout, path), *to = tr_path(parent->target, path);
    char *name = tr_path(parent->name, path);
    struct stat status;
    /* A file may be deleted and not yet staged, or listed twice during a merge. */
    bool wanted = lstat(to, &status) != 0 && lstat(from, &status) == 0, ok = true;

    if (wanted && !S_ISDIR(status.st_mode))
        ok = tr_copy_file(from, to, copying->error);
    else if (wanted && tr_exists(from, ".git"))
        ok = copy_checkout(copying, &(struct module){from, to, name});
    else if (wanted && (ok = tr_make_folder(to, copying->error)))
        tr_strings_add(&copying->snapshot->absent, name);
    free(name);
    free(to);
    free(from);
    return ok && (!tr_interrupted() || TR_FAIL(copying->error, "interrupted"));
}

static bool copy_checkout(struct copying *copying, const struct module *part)
{
    struct strings tracked = {0}, others = {0};
    bool ok = tr_make_folder(part->target, copying->error) &&
              list(copying, part->checkout, TR_WORDS("git", "ls-files", "-z"), &tracked) &&
              list(copying, part->checkout,
                   TR_WORDS("git", "ls-files", "-z", "--others", "--exclude-standard"), &others);

    for (size_t i = 0; ok && i < tracked.count; i++)
        ok = copy_entry(copying, part, tracked.items[i]);
    for (size_t i = 0; ok && i < others.count; i++)
        if (!is_leftover(part->checkout, others.items[i]))
            ok = copy_entry(copying, part, others.items[i]);
    tr_strings_free(&tracked);
    tr_strings_free(&others);
    return ok;
}

static void read_tree(const char *tree, struct snapshot *snapshot)
{
    struct strings paths = {0};

    tr_list_tree(tree, "", &paths);
    snapshot->digest = TR_HASH_START;
    for (size_t i = 0; i < paths.count && !tr_interrupted(); i++) {
        char *whole = tr_path(tree, paths.items[i]);
        uint64_t contents = tr_hash_file(TR_HASH_START, whole);

        snapshot->digest = tr_hash(snapshot->digest, paths.items[i], strlen(paths.items[i]) + 1);
        snapshot->digest = tr_hash(snapshot->digest, &contents, sizeof contents);
        snapshot->mentions_tare = snapshot->mentions_tare || tr_file_holds(whole, "tare.h");
        free(whole);
    }
    tr_strings_free(&paths);
}

bool tr_snapshot_take(const struct repository *repository, const char *commit, const char *tree,
                      struct snapshot *snapshot, struct error *error)
{
    struct copying copying = {snapshot, tr_format("GIT_INDEX_FILE=%s.index", tree),
                              tr_format("%s.log", tree), error};
    struct module top = {repository->root, tree, ""};
    char *git_dir = git_dir_of(repository->root);
    bool ok = !commit   ? copy_checkout(&copying, &top)
              : git_dir ? export_commit(&copying, &top, git_dir, commit)
                        : TR_FAIL(error, "can't find .git in %s", repository->root);

    if (ok)
        read_tree(tree, snapshot);
    free(git_dir);
    free(copying.log);
    free(copying.index_setting);
    return ok && (!tr_interrupted() || TR_FAIL(error, "interrupted"));
}
