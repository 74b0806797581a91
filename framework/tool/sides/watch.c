/* A file's time of access is set far back, so that even a relatime mount renews it on a read. */
#include "tool/sides/watch.h"

#include "base/memory.h"
#include "tool/sides/tree.h"

#include <fcntl.h>

enum { LONG_AGO = 1 };

static void arm(const char *path)
{
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_sec = LONG_AGO}, {.tv_nsec = UTIME_OMIT}},
              AT_SYMLINK_NOFOLLOW);
}

/* A file that is gone was moved or removed by the build, which may have read it too. */
static bool was_read(const char *path)
{
    struct stat status;

    return lstat(path, &status) != 0 || status.st_atime != LONG_AGO;
}

static bool reads_show(const char *folder)
{
    char *path = tr_path(folder, "trial");
    struct error ignored;
    bool written = tr_write_file(path, "text", 0644, &ignored);

    arm(path);

    bool show = written && tr_file_holds(path, "text") && was_read(path);

    tr_remove_tree(path);
    free(path);
    return show;
}

void tr_watch_begin(const char *folder, const struct strings *paths)
{
    for (size_t i = 0; i < paths->count; i++) {
        char *path = tr_format("%s/tree/%s", folder, paths->items[i]);

        arm(path);
        free(path);
    }
}

bool tr_watch_end(const char *folder, const struct strings *paths, const char *step,
                  struct error *error)
{
    char *list = tr_path(folder, step);
    bool show = reads_show(folder);
    struct strings read = {0};
    struct index known = {0};

    tr_read_words(list, &read);
    tr_watched(folder, step, &known);
    for (size_t i = 0; i < paths->count; i++) {
        char *path = tr_format("%s/tree/%s", folder, paths->items[i]);

        if ((!show || was_read(path)) && tr_index_find(&known, paths->items[i]) == TR_ABSENT)
            tr_strings_add(&read, paths->items[i]);
        free(path);
    }

    bool ok = tr_write_words(list, &read, error);

    tr_index_free(&known);
    tr_strings_free(&read);
    free(list);
    return ok;
}

void tr_watched(const char *folder, const char *step, struct index *paths)
{
    char *list = tr_path(folder, step);
    struct strings read = {0};

    tr_read_words(list, &read);
    for (size_t i = 0; i < read.count; i++)
        tr_index_add(paths, read.items[i], i);
    tr_strings_free(&read);
    free(list);
}
