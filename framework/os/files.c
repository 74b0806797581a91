/* Folders and files, as `tare diff` needs them. */
#include "os/files.h"

#include "base/index.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 1 << 16 };

char *tr_path(const char *folder, const char *path)
{
    if (path[0] == '/' || !folder[0])
        return tr_format("%s", path);
    return tr_format("%s%s%s", folder, path[0] ? "/" : "", path);
}

char *tr_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    return tr_copy_bytes(path, slash ? (size_t)(slash - path) : 0);
}

const char *tr_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

bool tr_exists(const char *folder, const char *path)
{
    char *whole = tr_path(folder, path);
    bool exists = access(whole, F_OK) == 0;

    free(whole);
    return exists;
}

bool tr_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool tr_make_folder(const char *path, struct error *error)
{
    if (!path[0] || access(path, F_OK) == 0)
        return true;

    char *parent = tr_parent(path);
    bool ok = tr_make_folder(parent, error);

    free(parent);
    return ok && (mkdir(path, 0777) == 0 || errno == EEXIST ||
                  TR_FAIL(error, "can't make the folder %s: %s", path, strerror(errno)));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void tr_list_folder(const char *folder, struct strings *names)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!tr_same(entry->d_name, ".") && !tr_same(entry->d_name, ".."))
            tr_strings_add(names, entry->d_name);
    closedir(listing);
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, by_name);
}

static bool is_folder(const char *path)
{
    struct stat status;

    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

void tr_remove_tree(const char *path)
{
    struct strings names = {0};

    if (is_folder(path)) {
        /* Some builds leave folders read-only. */
        chmod(path, 0700);
        tr_list_folder(path, &names);
    }
    for (size_t i = 0; i < names.count; i++) {
        char *inner = tr_path(path, names.items[i]);

        tr_remove_tree(inner);
        free(inner);
    }
    remove(path);
    tr_strings_free(&names);
}

static void list_below(const char *root, const char *relative, struct strings *paths)
{
    char *whole = tr_path(root, relative);
    struct strings names = {0};

    if (is_folder(whole))
        tr_list_folder(whole, &names);
    else if (relative[0])
        tr_strings_add(paths, relative);
    for (size_t i = 0; i < names.count; i++) {
        char *inner = tr_path(relative, names.items[i]);

        list_below(root, inner, paths);
        free(inner);
    }
    tr_strings_free(&names);
    free(whole);
}

void tr_list_tree(const char *folder, struct strings *paths)
{
    list_below(folder, "", paths);
}

/* Opening a pipe would wait for ever. */
static FILE *open_regular(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) ? fopen(path, "rb") : NULL;
}

static bool copy_bytes(const char *from, const char *to)
{
    struct stat status;
    FILE *in = open_regular(from, &status), *out = in ? fopen(to, "wb") : NULL;
    char block[BLOCK];
    bool ok = out != NULL;

    for (size_t size; ok && (size = fread(block, 1, sizeof block, in)) > 0;)
        ok = fwrite(block, 1, size, out) == size;
    ok = ok && !ferror(in) && fchmod(fileno(out), (status.st_mode & 0777) | S_IWUSR) == 0;
    if (out)
        ok = fclose(out) == 0 && ok;
    if (in)
        fclose(in);
    return ok;
}

bool tr_copy_file(const char *from, const char *to, struct error *error)
{
    char *parent = tr_parent(to), target[PATH_MAX] = "";
    bool ok = tr_make_folder(parent, error);
    bool is_link = readlink(from, target, sizeof target - 1) > 0;

    free(parent);
    return ok && ((is_link ? symlink(target, to) == 0 : copy_bytes(from, to)) ||
                  TR_FAIL(error, "can't copy %s to %s: %s", from, to, strerror(errno)));
}

bool tr_write_file(const char *path, const char *text, mode_t mode, struct error *error)
{
    FILE *file = fopen(path, "w");
    bool ok = file && fputs(text, file) >= 0 && fchmod(fileno(file), mode) == 0;

    if (file)
        ok = fclose(file) == 0 && ok;
    return ok || TR_FAIL(error, "can't write %s: %s", path, strerror(errno));
}

uint64_t tr_hash_file(uint64_t hash, const char *path)
{
    char block[BLOCK];
    struct stat status;
    ssize_t length = readlink(path, block, sizeof block);

    if (length > 0)
        hash = tr_hash(hash, block, (size_t)length);

    FILE *file = open_regular(path, &status);

    if (!file)
        return hash;
    hash = tr_hash(hash, status.st_mode & S_IXUSR ? "x" : "-", 1);
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        hash = tr_hash(hash, block, size);
    fclose(file);
    return hash;
}

bool tr_file_holds(const char *path, const char *text)
{
    struct stat status;
    FILE *file = open_regular(path, &status);
    char block[BLOCK];
    size_t length = strlen(text), kept = 0;
    bool found = false;

    if (!file)
        return false;
    for (size_t size; !found && (size = fread(block + kept, 1, sizeof block - kept, file)) > 0;) {
        size += kept;
        found = memmem(block, size, text, length) != NULL;
        /* The text may lie across two blocks. */
        kept = size < length ? size : length;
        memmove(block, block + size - kept, kept);
    }
    fclose(file);
    return found;
}

bool tr_is_compiled(const char *path)
{
    /* ELF, Mach-O, a universal binary, archives, LLVM bitcode, precompiled headers. */
    static const char *const marks[] = {
        "\177ELF", "\317\372\355\376", "\312\376\272\276", "!<ar", "!<th", "BC\300\336", "gpch",
        "CPCH"};
    struct stat status;
    FILE *file = open_regular(path, &status);
    char start[4];
    bool known = false;

    if (!file)
        return false;
    if (fread(start, sizeof start, 1, file) == 1)
        for (size_t i = 0; i < TR_COUNT(marks); i++)
            known = known || memcmp(start, marks[i], sizeof start) == 0;
    fclose(file);
    return known;
}

void tr_split_words(const struct text *text, struct strings *words)
{
    for (size_t at = 0; at < text->length; at += strlen(text->data + at) + 1)
        tr_strings_add(words, text->data + at);
}
