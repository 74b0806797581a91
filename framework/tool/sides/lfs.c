/* Replaces the pointers of Git LFS with their data. As git's filter, git-lfs would write to the
 * repository, and would reach only the side that git checks out. */
#include "tool/sides/lfs.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/input.h"
#include "tool/sides/tree.h"

#include <stdio.h>
#include <string.h>

enum { POINTER_LIMIT = 1024, ID_DIGITS = 64 };

/* The text of a pointer, for the caller to free; or NULL if the file is anything else. */
static char *read_pointer(const char *path)
{
    struct stat status;
    TR_AUTO(text) text = {0};

    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                   tr_read_bytes(path, POINTER_LIMIT, &text, NULL) &&
                   tr_starts_with(text.data, "version https://git-lfs.github.com/spec/")
               ? tr_text_take(&text)
               : NULL;
}

/* Where the store would have the data. With an extension's line before the id, only git-lfs can
 * decode what is stored, and this is NULL. */
static char *stored_at(const char *store, const char *pointer)
{
    char id[ID_DIGITS + 1] = "";

    return sscanf(pointer, "version %*s oid sha256:%64[0-9a-f]", id) == 1 && strlen(id) == ID_DIGITS
               ? tr_format("%s/objects/%.2s/%.2s/%s", store, id, id + 2, id)
               : NULL;
}

/* git-lfs runs in an empty repository, which includes each file of the real one's settings: some
 * are included there only on a condition. The store's path is relative, as git-lfs applies it to a
 * remote on this machine too. After a failure it tries no more. */
static bool download(struct copying *copying, const struct module *part, const char *git_dir,
                     const char *path, const char *data)
{
    static const char script[] =
        "in_repository() { git --work-tree=. --git-dir \"$@\"; }\n"
        "files() { in_repository \"$1\" config -z --list --show-origin --name-only |\n"
        "    tr '\\0' '\\n' | sed -n 's/^file://p' | uniq; }\n"
        "rm -f \"$1/.git/config\" && git init -q \"$1\" || exit\n"
        "files \"$2\" | while IFS= read -r file; do\n"
        "    files \"$1/.git\" | grep -qxF -e \"$file\" ||\n"
        "        git config -f \"$1/.git/config\" --add include.path \"$file\"\n"
        "done\n"
        "in_repository \"$1/.git\" -c lfs.storage=lfs -c core.hooksPath=/dev/null "
        "lfs smudge -- \"$3\" <\"$3\" >\"$4\"";
    struct command command = {
        TR_WORDS("sh", "-c", script, "sh", copying->downloads, git_dir, path, data), part->target,
        TR_WORDS(TR_WITHOUT_GIT), copying->log};
    struct error words = {""};

    if (copying->snapshot->lfs_failure)
        return false;
    remove(copying->log);
    if (tr_child_run(&command, NULL))
        return true;
    tr_fail_with_log(&words, copying->log);
    copying->snapshot->lfs_failure = tr_copy(words.text);
    return false;
}

/* A store's files have modes of their own. */
static bool replace(const char *file, const char *data, struct error *error)
{
    struct stat status;
    mode_t mode = stat(file, &status) == 0 ? status.st_mode & 0777 : 0644;
    bool ok = tr_copy_file(data, file, error);

    chmod(file, mode);
    return ok;
}

static bool fill(struct copying *copying, const struct module *part, const char *git_dir,
                 const char *store, const char *path)
{
    TR_AUTOFREE char *file = tr_path(part->target, path), *pointer = read_pointer(file);
    TR_AUTOFREE char *stored = pointer ? stored_at(store, pointer) : NULL;
    TR_AUTOFREE char *fetched = tr_path(copying->downloads, "data");
    bool ok = true;

    if (stored && tr_is_regular(stored))
        ok = replace(file, stored, copying->error);
    else if (pointer && download(copying, part, git_dir, path, fetched))
        ok = replace(file, fetched, copying->error);
    free(pointer);
    /* git-lfs gives the pointer back if the user has told it to skip the file. */
    pointer = read_pointer(file);
    if (pointer)
        tr_strings_addf(&copying->snapshot->pointers, "%s%s%s", part->name, *part->name ? "/" : "",
                        path);
    return ok;
}

bool tr_lfs_fill(struct copying *copying, const struct module *part, const char *git_dir,
                 const struct strings *paths)
{
    if (!paths->count)
        return true;

    TR_AUTOFREE char *common = tr_git_common_dir(part, git_dir);
    TR_AUTOFREE char *chosen =
        tr_git(part->target,
               TR_WORDS("git", "--git-dir", git_dir, "--work-tree=.", "config", "lfs.storage"));
    TR_AUTOFREE char *store = tr_path(common, chosen ? chosen : "lfs");
    bool ok = true;

    for (size_t i = 0; ok && i < paths->count; i++)
        ok = fill(copying, part, git_dir, store, paths->items[i]);
    return ok;
}
