/* Files and folders, as builds need them. */
#include "tool/sides/tree.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/input.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 1 << 16, OPEN_FOLDERS = 16, WORDS_LIMIT = 64 << 20 };

static bool make_folder(const char *path, mode_t mode, struct error *error)
{
    if (!path[0] || access(path, F_OK) == 0)
        return true;

    TR_AUTOFREE char *parent = tr_parent(path);
    bool ok = make_folder(parent, mode, error);

    return ok && (mkdir(path, mode) == 0 || errno == EEXIST ||
                  TR_FAIL(error, "can't make the folder %s: %s", path, strerror(errno)));
}

bool tr_make_folder(const char *path, struct error *error)
{
    return make_folder(path, 0777, error);
}

bool tr_make_private_folder(const char *path, struct error *error)
{
    return make_folder(path, 0700, error) &&
           (chmod(path, 0700) == 0 ||
            TR_FAIL(error, "can't close %s to other users: %s", path, strerror(errno)));
}

/* Some builds leave folders read-only. One that can't be listed is walked once it is opened up. */
static int open_up(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)place;
    if ((type == FTW_D || type == FTW_DNR) && (status->st_mode & 0700) != 0700 &&
        chmod(path, 0700) == 0 && type == FTW_DNR)
        nftw(path, open_up, OPEN_FOLDERS, FTW_PHYS);
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void tr_remove_tree(const char *path)
{
    nftw(path, open_up, OPEN_FOLDERS, FTW_PHYS);
    nftw(path, remove_one, OPEN_FOLDERS, FTW_PHYS | FTW_DEPTH);
}

void tr_list_tree(const char *folder, const char *below, struct strings *paths)
{
    TR_AUTOFREE char *whole = tr_path(folder, below);
    TR_AUTO(strings) names = {0};
    struct stat status;

    if (lstat(whole, &status) == 0 && S_ISDIR(status.st_mode))
        tr_list_folder(whole, &names);
    else if (*below)
        tr_strings_add(paths, below);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *inner = tr_path(below, names.items[i]);

        if (!tr_same(names.items[i], ".git"))
            tr_list_tree(folder, inner, paths);
    }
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
    TR_AUTOFREE char *parent = tr_parent(to);
    char target[PATH_MAX] = "";
    bool ok = tr_make_folder(parent, error);
    bool is_link = readlink(from, target, sizeof target - 1) > 0;

    return ok && ((is_link ? symlink(target, to) == 0 : copy_bytes(from, to)) ||
                  TR_FAIL(error, "can't copy %s to %s: %s", from, to, strerror(errno)));
}

bool tr_copy_tree(const char *from, const char *to)
{
    return tr_child_run(&(struct command){.words = TR_WORDS("cp", "-RP", from, to)}, NULL);
}

bool tr_write_file(const char *path, const char *text, mode_t mode, struct error *error)
{
    FILE *file = fopen(path, "w");
    bool ok = file && fputs(text, file) >= 0 && fchmod(fileno(file), mode) == 0;

    if (file)
        ok = fclose(file) == 0 && ok;
    return ok || TR_FAIL(error, "can't write %s: %s", path, strerror(errno));
}

bool tr_write_words(const char *path, const struct strings *words, struct error *error)
{
    FILE *file = fopen(path, "wb");
    bool ok = file != NULL;

    for (size_t i = 0; ok && i < words->count; i++)
        ok = fwrite(words->items[i], strlen(words->items[i]) + 1, 1, file) == 1;
    if (file)
        ok = fclose(file) == 0 && ok;
    return ok || TR_FAIL(error, "can't write %s: %s", path, strerror(errno));
}

void tr_read_words(const char *path, struct strings *words)
{
    TR_AUTO(text) bytes = {0};

    if (tr_read_bytes(path, WORDS_LIMIT, &bytes, NULL))
        tr_split_words(&bytes, words);
}

const char *tr_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);

    return tr_starts_with(path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

char *tr_replaced(const char *text, const char *old, const char *replacement)
{
    struct text result = {0};

    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        tr_text_addf(&result, "%.*s%s", (int)(found - text), text, replacement);
    tr_text_add(&result, text);
    return tr_text_take(&result);
}

char *tr_shell_words(const char *const *words)
{
    struct text text = {0};

    for (; words && *words; words++) {
        TR_AUTOFREE char *inner = tr_replaced(*words, "'", "'\\''");
        bool plain = *inner && !inner[strspn(inner, TR_PLAIN_LETTERS "-+/=:,@%")];

        tr_text_add_item(&text, " ", plain ? "%s" : "'%s'", inner);
    }
    return tr_text_take(&text);
}

char *tr_find_program(const char *name)
{
    TR_AUTO(strings) folders = {0};

    tr_strings_split(&folders, strchr(name, '/') ? "." : getenv("PATH"), ":");
    for (size_t i = 0; i < folders.count; i++) {
        TR_AUTOFREE char *path = tr_path(folders.items[i], name);

        if (tr_is_regular(path) && access(path, X_OK) == 0)
            return tr_copy(path);
    }
    return NULL;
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

enum file_kind tr_file_kind(const char *path)
{
    /* ELF, Mach-O and a universal binary; archives, LLVM bitcode and precompiled headers. */
    static const struct {
        const char *mark;
        enum file_kind kind;
    } kinds[] = {{"\177ELF", FILE_BINARY},
                 {"\317\372\355\376", FILE_BINARY},
                 {"\312\376\272\276", FILE_BINARY},
                 {"!<ar", FILE_OBJECT},
                 {"!<th", FILE_OBJECT},
                 {"BC\300\336", FILE_OBJECT},
                 {"gpch", FILE_OBJECT},
                 {"CPCH", FILE_OBJECT},
                 {"#!", FILE_SCRIPT}};
    struct stat status;
    FILE *file = open_regular(path, &status);
    char start[5] = "";
    enum file_kind kind = FILE_OTHER;

    if (!file)
        return kind;
    if (fgets(start, sizeof start, file))
        for (size_t i = 0; i < TR_COUNT(kinds); i++)
            kind = tr_starts_with(start, kinds[i].mark) ? kinds[i].kind : kind;
    fclose(file);
    return kind;
}

bool tr_is_program(const char *path)
{
    return tr_file_kind(path) >= FILE_SCRIPT;
}

bool tr_is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}
