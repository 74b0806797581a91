/* Tells apart the reasons why a copy lacks something: git ignores it, it lies outside the
 * repository, or the commit doesn't have it. */
#include "tool/sides/missing.h"

#include "base/memory.h"
#include "tool/sides/tree.h"

#include <string.h>

/* `path` leads from the current folder. */
static bool is_ignored(const char *path)
{
    TR_AUTOFREE char *files =
        tr_git(NULL, TR_WORDS("git", "--literal-pathspecs", "ls-files", "--others", "--ignored",
                              "--exclude-standard", "--", path));

    return files && *files;
}

char *tr_missing_folder(const struct built_side *side)
{
    const char *prefix = side->repository->prefix;

    if (tr_exists(side->copy->site.here, ""))
        return NULL;
    if (!side->is_commit && is_ignored("."))
        return tr_format("git ignores the current folder, %s, so it is not copied", prefix);
    return tr_format("%s has no files in the current folder, %s", side->label, prefix);
}

/* A file, or a folder with more than hidden files such as .gitkeep. */
static bool has_contents(const char *folder, const char *path)
{
    TR_AUTOFREE char *whole = tr_path(folder, path);
    TR_AUTO(strings) names = {0};
    bool found = tr_is_regular(whole);

    tr_list_folder(whole, &names);
    for (size_t i = 0; i < names.count; i++)
        found = found || names.items[i][0] != '.';
    return found;
}

char *tr_why_missing(const struct built_side *side, const char *path)
{
    if (!*path || !has_contents("", path) || has_contents(side->copy->site.here, path))
        return NULL;

    TR_AUTOFREE char *real = realpath(path, NULL);
    char *cause = NULL;

    if (real && !tr_below(side->repository->root, real))
        cause = tr_format("'%s' lies outside the repository, so it is not copied\n"
                          "  name it by its absolute path, %s",
                          path, real);
    else if (real && is_ignored(path))
        cause = tr_format("git ignores '%s', so it is not copied\n"
                          "  commit it, pass it to --suite, or name it by its absolute path, %s",
                          path, real);
    else if (real && side->is_commit)
        cause = tr_format(
            "%s doesn't have '%s', and each side runs in a copy of its own\n"
            "  to give both sides yours, pass it to --suite, or name it by its absolute path, %s",
            side->label, path, real);
    return cause;
}

void tr_explain_missing(const void *given, struct error *error)
{
    const struct built_side *side = given;
    int length = (int)strcspn(error->text, "\n");
    const char *open = strstr(error->text, " '"), *close = NULL;
    TR_AUTOFREE char *cause = NULL;

    for (; !cause && open && (close = strchr(open + 2, '\'')); open = strstr(close, " '")) {
        TR_AUTOFREE char *path = tr_copy_bytes(open + 2, (size_t)(close - open - 2));

        cause = tr_why_missing(side, path);
        if (!cause && *path != '/' && has_contents("", path))
            cause = tr_missing_folder(side);
    }
    if (cause)
        tr_error_set(error, "%.*s\n  %s", length, error->text, cause);
}
