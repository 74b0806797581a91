/* Copies a commit or the working tree. */
#include "tool/sides/snapshot.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/sides/export.h"
#include "tool/sides/lfs.h"
#include "tool/sides/suite.h"
#include "tool/sides/tree.h"

#include <string.h>

/* What the user's own builds left behind would pass for up to date, though built differently. */
static bool is_leftover(const char *checkout, const char *path)
{
    TR_AUTOFREE char *whole = tr_path(checkout, path);
    enum file_kind kind = tr_file_kind(whole);
    bool leftover = kind == FILE_OBJECT || kind == FILE_BINARY;

    for (char *slash; !leftover && (slash = strrchr(whole + strlen(checkout) + 1, '/'));) {
        *slash = '\0';
        leftover = tr_exists(whole, "CMakeCache.txt") || tr_exists(whole, "meson-private") ||
                   tr_exists(whole, "CACHEDIR.TAG");
    }
    return leftover;
}

static bool copy_checkout(struct copying *copying, const struct module *part);

/* Keeps the entries that are to be copied: all, or those of the suite and the submodules that hold
 * it. An entry's path follows its tab, if it is `staged`. */
static void narrow(const struct copying *copying, const struct module *part, bool staged,
                   struct strings *entries)
{
    struct strings kept = {0};

    if (!copying->suite)
        return;
    for (size_t i = 0; i < entries->count; i++) {
        const char *entry = entries->items[i];
        TR_AUTOFREE char *name = tr_path(part->name, staged ? strchr(entry, '\t') + 1 : entry);

        if (tr_suite_has(copying->suite, name) || tr_suite_is_below(copying->suite, name))
            tr_strings_add(&kept, entry);
    }
    tr_strings_free(entries);
    *entries = kept;
}

static bool list_untracked(struct copying *copying, const struct module *part,
                           const char *const *settings, struct strings *paths)
{
    const struct strings *suite = copying->suite;
    TR_AUTO(strings) words = {0};

    tr_strings_add_all(&words, TR_WORDS("git", "--literal-pathspecs", "ls-files", "-z", "--others",
                                        suite ? "--" : "--exclude-standard"));
    for (size_t i = 0; suite && !tr_suite_has(suite, part->name) && i < suite->count; i++)
        tr_strings_add_all(&words, TR_WORDS(*part->name ? tr_below(part->name, suite->items[i])
                                                        : suite->items[i]));
    return tr_git_list(copying, part->checkout, settings, TR_WORDS_OF(words), paths);
}

/* A path that --suite names is wanted whatever it is. */
static bool is_wanted(const struct copying *copying, const struct module *part, const char *path)
{
    TR_AUTOFREE char *name = tr_path(part->name, path);
    bool named = copying->suite && tr_strings_has(copying->suite, name);

    return named || !is_leftover(part->checkout, path);
}

static bool copy_entry(struct copying *copying, const struct module *parent, const char *path)
{
    TR_AUTOFREE char *from = tr_path(parent->checkout, path), *to = tr_path(parent->target, path);
    TR_AUTOFREE char *name = tr_path(parent->name, path);
    struct stat status;
    /* A file may be deleted and not yet staged, or listed twice during a merge. */
    bool holds_suite = copying->suite && tr_suite_is_below(copying->suite, name);
    bool wanted = (holds_suite || lstat(to, &status) != 0) && lstat(from, &status) == 0, ok = true;

    if (wanted && !S_ISDIR(status.st_mode))
        ok = tr_copy_file(from, to, copying->error);
    else if (wanted && tr_exists(from, ".git"))
        ok = copy_checkout(copying, &(struct module){from, to, name});
    else if (wanted && (ok = tr_make_folder(to, copying->error)))
        tr_strings_add(&copying->snapshot->absent, name);
    return ok && (!tr_interrupted() || TR_FAIL(copying->error, "interrupted"));
}

/* Each entry is "TAG MODE OBJECT STAGE\tPATH". The tag S marks what a sparse checkout may lack, as
 * a file or as the contents of a submodule. Those entries are added to `lacking`. */
static bool copy_tracked(struct copying *copying, const struct module *part, const char *entry,
                         struct strings *lacking)
{
    const char *path = strchr(entry, '\t') + 1;
    TR_AUTOFREE char *from = tr_format("%s/%s%s", part->checkout, path,
                                       tr_starts_with(entry, "S 160000") ? "/.git" : "");
    struct stat status;
    bool lacked = entry[0] == 'S' && lstat(from, &status) != 0;

    if (lacked)
        tr_strings_add(lacking, entry + strlen("S "));
    return lacked || copy_entry(copying, part, path);
}

/* git writes objects even to list files, if the index is sparse. */
static bool copy_checkout(struct copying *copying, const struct module *part)
{
    TR_AUTO(strings) apart = {0}, tracked = {0}, others = {0}, large = {0}, lacking = {0};
    TR_AUTOFREE char *git_dir = tr_git_dir(copying, part->checkout);
    TR_AUTOFREE char *own = git_dir ? tr_own_objects(copying, part, &apart) : NULL;
    const char *const *settings = TR_WORDS_OF(apart);
    bool ok = own && tr_borrow_objects(copying, part, git_dir, own) &&
              tr_git_list(copying, part->checkout, settings, TR_WORDS("git", "ls-files", "-zst"),
                          &tracked) &&
              list_untracked(copying, part, settings, &others) &&
              tr_git_list(copying, part->checkout, settings, TR_WORDS("git", TR_LIST_LFS), &large);

    narrow(copying, part, true, &tracked);
    narrow(copying, part, false, &large);
    for (size_t i = 0; ok && i < tracked.count; i++)
        ok = copy_tracked(copying, part, tracked.items[i], &lacking);
    for (size_t i = 0; ok && i < others.count; i++)
        if (is_wanted(copying, part, others.items[i]))
            ok = copy_entry(copying, part, others.items[i]);
    return ok && tr_lfs_fill(copying, part, git_dir, &large) &&
           (!lacking.count || tr_export_entries(copying, part, git_dir, &lacking)) &&
           tr_write_git(copying, part, git_dir, own, NULL);
}

static bool copy_suite(struct copying *copying, const struct module *top,
                       const struct strings *suite)
{
    struct strings *pointers = &copying->snapshot->pointers, others = {0};

    for (size_t i = 0; i < pointers->count; i++)
        if (!tr_suite_has(suite, pointers->items[i]))
            tr_strings_add(&others, pointers->items[i]);
    tr_strings_free(pointers);
    *pointers = others;
    tr_suite_clear(suite, top->target);
    copying->suite = suite;
    return copy_checkout(copying, top);
}

static void read_tree(const char *tree, struct snapshot *snapshot)
{
    TR_AUTO(strings) paths = {0};

    tr_list_tree(tree, "", &paths);
    for (size_t i = 0; i < paths.count && !tr_interrupted(); i++) {
        TR_AUTOFREE char *whole = tr_path(tree, paths.items[i]);

        tr_index_add(&snapshot->index, paths.items[i], i);
        snapshot->mentions_suite = snapshot->mentions_suite || tr_file_holds(whole, "tare.h") ||
                                   tr_file_holds(whole, "benchmark/benchmark.h");
    }
}

bool tr_snapshot_take(const struct repository *repository, const char *commit, const char *earlier,
                      const struct strings *suite, const char *tree, struct snapshot *snapshot,
                      struct error *error)
{
    TR_AUTOFREE char *beside = tr_parent(tree);
    struct copying copying = {.snapshot = snapshot,
                              .scratch = tr_format("%s.scratch", tree),
                              .downloads = tr_path(beside, "lfs"),
                              .log = tr_format("%s.log", tree),
                              .error = error};
    struct module top = {repository->root, tree, ""};
    TR_AUTOFREE char *git_dir = commit ? tr_git_dir(&copying, repository->root) : NULL;
    bool ok = commit    ? git_dir && tr_export_commit(&copying, &top, git_dir, commit)
              : earlier ? tr_copy_tree(earlier, tree) ||
                              TR_FAIL(error, "can't copy %s to %s", earlier, tree)
                        : copy_checkout(&copying, &top);

    ok = ok && (!suite->count || copy_suite(&copying, &top, suite));
    if (ok)
        read_tree(tree, snapshot);
    free(copying.log);
    free(copying.downloads);
    free(copying.scratch);
    return ok && (!tr_interrupted() || TR_FAIL(error, "interrupted"));
}

bool tr_snapshot_has(const struct snapshot *snapshot, const char *path)
{
    return tr_index_find(&snapshot->index, path) != TR_ABSENT;
}

void tr_snapshot_free(struct snapshot *snapshot)
{
    tr_index_free(&snapshot->index);
    tr_strings_free(&snapshot->absent);
    tr_strings_free(&snapshot->pointers);
    free(snapshot->lfs_failure);
}
