/* Paths, and the names in a folder. */
#include "os/files.h"

#include "base/memory.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    TR_AUTOFREE char *whole = tr_path(folder, path);

    return access(whole, F_OK) == 0;
}

bool tr_same_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

double tr_changed_at(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return 0;
#ifdef __APPLE__
    return (double)status.st_ctime + (double)status.st_ctimespec.tv_nsec / 1e9;
#else
    return (double)status.st_ctime + (double)status.st_ctim.tv_nsec / 1e9;
#endif
}

char *tr_temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    TR_AUTOFREE char *path = tr_format("%s/tare-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkstemp(path);

    return fd >= 0 && close(fd) == 0 ? tr_copy(path) : NULL;
}

static int is_not_dot(const struct dirent *entry)
{
    return !tr_same(entry->d_name, ".") && !tr_same(entry->d_name, "..");
}

/* alphasort would follow the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool tr_list_folder(const char *folder, struct strings *names)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_not_dot, by_name);

    for (int i = 0; i < count; i++) {
        tr_strings_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return count >= 0;
}
