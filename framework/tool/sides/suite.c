/* Checks and matches the paths of --suite. */
#include "tool/sides/suite.h"

#include "base/memory.h"
#include "tool/sides/tree.h"

#include <stdio.h>
#include <string.h>

static bool fail_missing(const char *given, const char *path, struct error *error)
{
    TR_AUTOFREE char *parent = tr_parent(path);
    TR_AUTO(strings) names = {0};

    tr_list_folder(*parent ? parent : ".", &names);

    const char *near = names.count ? tr_nearest(tr_base_name(path), TR_WORDS_OF(names)) : NULL;
    TR_AUTOFREE char *meant = near ? tr_path(parent, near) : NULL;

    tr_error_set(error,
                 "--suite: the working tree has no '%s'%s%s%s\n"
                 "  name a file or a folder of today's benchmarks, from the current folder",
                 given, meant ? ": did you mean " : "", meant ? meant : "", meant ? "?" : "");
    return false;
}

/* A link at the end of the path is taken as a link, as git would take it. */
static char *located(const char *path, bool is_link)
{
    if (!is_link)
        return realpath(path, NULL);

    TR_AUTOFREE char *parent = tr_parent(path), *real = realpath(*parent ? parent : ".", NULL);

    return real ? tr_path(real, tr_base_name(path)) : NULL;
}

static bool resolve(const char *root, const char *given, struct strings *suite, struct error *error)
{
    size_t length = strlen(given);
    struct stat status;

    while (length > 1 && given[length - 1] == '/')
        length--;

    TR_AUTOFREE char *path = tr_copy_bytes(given, length);
    TR_AUTOFREE char *real =
        lstat(path, &status) == 0 ? located(path, S_ISLNK(status.st_mode)) : NULL;
    const char *below = real ? tr_below(root, real) : NULL;
    bool ok = below && !tr_same(below, ".git") && !tr_below(".git", below);

    if (ok)
        tr_strings_add_once(suite, below);
    else if (!real)
        fail_missing(given, path, error);
    else if (tr_same(real, root))
        tr_error_set(error,
                     "--suite: '%s' is the whole working tree, so the sides would be the same\n"
                     "  name only the benchmarks, their data and their build files",
                     given);
    else
        tr_error_set(error,
                     "--suite: '%s' lies outside the working tree\n"
                     "  move it there, or have the build and the cases use its absolute path",
                     given);
    return ok;
}

bool tr_suite_resolve(const struct repository *repository, const struct strings *given,
                      struct strings *suite, struct error *error)
{
    bool ok = true;

    for (size_t i = 0; ok && i < given->count; i++)
        ok = resolve(repository->root, given->items[i], suite, error);
    return ok;
}

bool tr_suite_has(const struct strings *suite, const char *path)
{
    for (size_t i = 0; i < suite->count; i++)
        if (tr_same(suite->items[i], path) || tr_below(suite->items[i], path))
            return true;
    return false;
}

bool tr_suite_is_below(const struct strings *suite, const char *folder)
{
    for (size_t i = 0; i < suite->count; i++)
        if (tr_below(folder, suite->items[i]))
            return true;
    return false;
}

/* Where today has a folder, an old commit may have a link that leads out of the copy. */
void tr_suite_clear(const struct strings *suite, const char *tree)
{
    for (size_t i = 0; i < suite->count; i++) {
        TR_AUTOFREE char *path = tr_path(tree, suite->items[i]);
        struct stat status;

        for (char *slash = path + strlen(tree); (slash = strchr(slash + 1, '/'));) {
            *slash = '\0';
            if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode))
                remove(path);
            *slash = '/';
        }
        tr_remove_tree(path);
    }
}
