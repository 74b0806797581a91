/* The cache of builds. An entry's lock is exclusive while it is filled or removed and shared while
 * it is used. The file `done` says that it is whole, and `once` that no other run may use it. */
#include "tool/sides/cache.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "tool/sides/objects.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_BUILDS = 16, KEY_DIGITS = 16 };

/* Backup programs leave out a folder that has this file, and so does a snapshot. */
static const char tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n";

char *tr_cache_open(const char *chosen, struct error *error)
{
    const char *standard = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *top = chosen                           ? tr_copy(chosen)
                : standard && standard[0] == '/' ? tr_path(standard, "tare")
                : home && home[0]                ? tr_path(home, ".cache/tare")
                                                 : NULL;
    char *folder = top ? tr_path(top, "diff") : NULL;
    char *marker = folder ? tr_path(folder, "CACHEDIR.TAG") : NULL, *cache = NULL;

    /* It holds copies of sources. A chosen folder may have other uses, and is left as it is. */
    if (!folder)
        tr_error_set(error, "there is no cache folder, as HOME is not set");
    else if ((chosen || tr_make_private_folder(top, error)) &&
             tr_make_private_folder(folder, error) && tr_write_file(marker, tag, 0644, error) &&
             !(cache = realpath(folder, NULL)))
        tr_error_set(error, "can't use %s: %s", folder, strerror(errno));
    if (cache && strchr(cache, ':')) {
        tr_error_set(error, "the cache %s has a colon in its name, which PATH can't hold", cache);
        free(cache);
        cache = NULL;
    }
    if (!cache)
        tr_error_set(error, "%s\n  choose a folder for builds with --cache DIR", error->text);
    free(marker);
    free(folder);
    free(top);
    return cache;
}

/* Returns the descriptor; or -1, with EWOULDBLOCK or ENOENT if another process got in the way. */
static int try_lock(const char *folder, int how)
{
    char *path = tr_path(folder, "lock");
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), cause = errno;
    struct stat status;

    free(path);
    if (lock >= 0) {
        cause = flock(lock, how | LOCK_NB) != 0                     ? errno
                : fstat(lock, &status) != 0 || status.st_nlink == 0 ? ENOENT
                                                                    : 0;
        if (!cause)
            return lock;
        close(lock);
    }
    errno = cause;
    return -1;
}

/* Leaves only the lock. `done` goes first, so that half an entry never passes for whole. */
static void empty(const char *folder)
{
    struct strings names = {0};

    tr_strings_add(&names, "done");
    tr_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        char *path = tr_path(folder, names.items[i]);

        if (!tr_same(names.items[i], "lock"))
            tr_remove_tree(path);
        free(path);
    }
    tr_strings_free(&names);
}

/* Once the lock's file is gone another process may move in, and then rmdir leaves it be. */
static void discard(const char *folder)
{
    char *lock = tr_path(folder, "lock");

    empty(folder);
    unlink(lock);
    rmdir(folder);
    free(lock);
}

static bool take(struct cache_entry *entry, struct error *error)
{
    while (!tr_interrupted() && tr_make_folder(entry->path, error)) {
        entry->finished = tr_exists(entry->path, "done");
        entry->lock = try_lock(entry->path, entry->finished ? LOCK_SH : LOCK_EX);
        if (entry->lock >= 0 && entry->finished == tr_exists(entry->path, "done"))
            return true;
        if (entry->lock >= 0)
            close(entry->lock);
        else if (errno != EWOULDBLOCK && errno != ENOENT)
            return TR_FAIL(error, "can't lock %s: %s\n  choose another folder with --cache DIR",
                           entry->path, strerror(errno));
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    return tr_interrupted() && TR_FAIL(error, "interrupted");
}

static char *path_of(const char *cache, uint64_t key)
{
    return tr_format("%s/%0*" PRIx64, cache, KEY_DIGITS, key);
}

bool tr_cache_entry_open(const char *cache, uint64_t key, struct cache_entry *entry,
                         struct error *error)
{
    entry->path = path_of(cache, key);
    if (!take(entry, error)) {
        free(entry->path);
        entry->path = NULL;
        return false;
    }
    entry->once = entry->finished && tr_exists(entry->path, "once");
    if (entry->finished)
        utimes(entry->path, NULL);
    else
        empty(entry->path);
    return true;
}

bool tr_cache_entry_try(const char *cache, uint64_t key, struct cache_entry *entry)
{
    char *path = path_of(cache, key), *done = tr_path(path, "done");
    struct error ignored;
    int lock = tr_make_folder(path, &ignored) ? try_lock(path, LOCK_EX) : -1;

    if (lock >= 0 && unlink(done) != 0)
        empty(path);
    if (lock >= 0)
        *entry = (struct cache_entry){.path = tr_copy(path), .lock = lock};
    free(done);
    free(path);
    return lock >= 0;
}

/* flock lets go of the shared lock first, so another run may have removed the entry meanwhile. */
bool tr_cache_entry_reopen(struct cache_entry *entry)
{
    char *done = tr_path(entry->path, "done");
    struct stat status;
    bool taken = flock(entry->lock, LOCK_EX | LOCK_NB) == 0 && fstat(entry->lock, &status) == 0 &&
                 status.st_nlink > 0 && unlink(done) == 0;

    entry->finished = !taken;
    free(done);
    return taken;
}

void tr_cache_entry_empty(struct cache_entry *entry)
{
    empty(entry->path);
    entry->once = false;
}

bool tr_cache_entry_finish(struct cache_entry *entry, struct error *error)
{
    char *done = tr_path(entry->path, "done"), *once = tr_path(entry->path, "once");

    entry->finished = (!entry->once || tr_write_file(once, "", 0644, error)) &&
                      tr_write_file(done, "", 0644, error);
    if (entry->finished)
        flock(entry->lock, LOCK_SH);
    free(once);
    free(done);
    return entry->finished;
}

void tr_cache_entry_close(struct cache_entry *entry)
{
    if (!entry->path)
        return;
    if (!entry->finished)
        discard(entry->path);
    close(entry->lock);
    free(entry->path);
    *entry = (struct cache_entry){0};
}

char *tr_cache_objects(const char *cache)
{
    return tr_path(cache, "objects");
}

void tr_cache_trim(const char *cache)
{
    char *objects = tr_cache_objects(cache);
    struct strings paths = {0};
    size_t builds = 0;

    tr_list_by_age(cache, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *name = tr_base_name(path);

        if (strlen(name) != KEY_DIGITS || strspn(name, "0123456789abcdef") != KEY_DIGITS ||
            !tr_exists(path, "lock"))
            continue;

        bool keep = tr_exists(path, "done") && !tr_exists(path, "once") && ++builds <= KEPT_BUILDS;
        int lock = keep ? -1 : try_lock(path, LOCK_EX);

        if (lock >= 0) {
            discard(path);
            close(lock);
        }
    }
    tr_objects_trim(objects);
    tr_strings_free(&paths);
    free(objects);
}
