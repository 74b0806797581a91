/* Copies a commit or the working tree. */
#include "tool/build/snapshot.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/build/export.h"
#include "tool/build/lfs.h"
#include "tool/build/tree.h"

#include <string.h>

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

/* Each entry is "TAG MODE OBJECT STAGE\tPATH". The tag S marks what a sparse checkout may lack, as
 * a file or as the contents of a submodule. Those entries are added to `lacking`. */
static bool copy_tracked(struct copying *copying, const struct module *part, const char *entry,
                         struct strings *lacking)
{
    const char *path = strchr(entry, '\t') + 1;
    char *from = tr_format("%s/%s%s", part->checkout, path,
                           tr_starts_with(entry, "S 160000") ? "/.git" : "");
    struct stat status;
    bool lacked = entry[0] == 'S' && lstat(from, &status) != 0;

    free(from);
    if (lacked)
        tr_strings_add(lacking, entry + strlen("S "));
    return lacked || copy_entry(copying, part, path);
}

/* git writes objects even to list files, if the index is sparse. */
static bool copy_checkout(struct copying *copying, const struct module *part)
{
    struct strings apart = {0}, tracked = {0}, others = {0}, large = {0}, lacking = {0};
    char *git_dir = tr_git_dir(copying, part->checkout);
    char *own = git_dir ? tr_own_objects(copying, part, &apart) : NULL;
    const char *const *settings = TR_WORDS_OF(apart);
    bool ok =
        own && tr_borrow_objects(copying, part, git_dir, own) &&
        tr_git_list(copying, part->checkout, settings, TR_WORDS("git", "ls-files", "-zst"),
                    &tracked) &&
        tr_git_list(copying, part->checkout, settings,
                    TR_WORDS("git", "ls-files", "-z", "--others", "--exclude-standard"), &others) &&
        tr_git_list(copying, part->checkout, settings, TR_WORDS("git", TR_LIST_LFS), &large);

    for (size_t i = 0; ok && i < tracked.count; i++)
        ok = copy_tracked(copying, part, tracked.items[i], &lacking);
    for (size_t i = 0; ok && i < others.count; i++)
        if (!is_leftover(part->checkout, others.items[i]))
            ok = copy_entry(copying, part, others.items[i]);
    ok = ok && tr_lfs_fill(copying, part, git_dir, &large) &&
         (!lacking.count || tr_export_entries(copying, part, git_dir, &lacking));
    tr_strings_free(&lacking);
    tr_strings_free(&large);
    tr_strings_free(&others);
    tr_strings_free(&tracked);
    tr_strings_free(&apart);
    free(own);
    free(git_dir);
    return ok;
}

static void read_tree(const char *tree, struct snapshot *snapshot)
{
    tr_list_tree(tree, "", &snapshot->paths);
    snapshot->digest = TR_HASH_START;
    for (size_t i = 0; i < snapshot->paths.count && !tr_interrupted(); i++) {
        const char *path = snapshot->paths.items[i];
        char *whole = tr_path(tree, path);
        uint64_t contents = tr_hash_file(TR_HASH_START, whole);

        tr_index_add(&snapshot->index, path, i);
        snapshot->digest = tr_hash(snapshot->digest, path, strlen(path) + 1);
        snapshot->digest = tr_hash(snapshot->digest, &contents, sizeof contents);
        snapshot->mentions_tare = snapshot->mentions_tare || tr_file_holds(whole, "tare.h");
        free(whole);
    }
}

bool tr_snapshot_take(const struct repository *repository, const char *commit, const char *tree,
                      struct snapshot *snapshot, struct error *error)
{
    char *beside = tr_parent(tree);
    struct copying copying = {.snapshot = snapshot,
                              .scratch = tr_format("%s.scratch", tree),
                              .downloads = tr_path(beside, "lfs"),
                              .log = tr_format("%s.log", tree),
                              .error = error};
    struct module top = {repository->root, tree, ""};
    char *git_dir = commit ? tr_git_dir(&copying, repository->root) : NULL;
    bool ok = commit ? git_dir && tr_export_commit(&copying, &top, git_dir, commit)
                     : copy_checkout(&copying, &top);

    if (ok)
        read_tree(tree, snapshot);
    free(git_dir);
    free(copying.log);
    free(copying.downloads);
    free(copying.scratch);
    free(beside);
    return ok && (!tr_interrupted() || TR_FAIL(error, "interrupted"));
}

bool tr_snapshot_has(const struct snapshot *snapshot, const char *path)
{
    return tr_index_find(&snapshot->index, path) != TR_ABSENT;
}

void tr_snapshot_free(struct snapshot *snapshot)
{
    tr_strings_free(&snapshot->paths);
    tr_index_free(&snapshot->index);
    tr_strings_free(&snapshot->absent);
    tr_strings_free(&snapshot->pointers);
    free(snapshot->lfs_failure);
}
