/* A command works in the first folder whose lock is free. So builds are nearly always at the same
 * paths, and ccache finds even an object that holds its path. */
#include "tool/sides/cache.h"

#include "base/index.h"
#include "base/memory.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Backup programs leave out a folder that has this file, and so does a snapshot. */
static const char tag[] = "Signature: 8a477f597d28d172789f06886806bc55\n";

static char *open_top(const char *chosen, struct error *error)
{
    const char *standard = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    TR_AUTOFREE char *top = chosen                           ? tr_copy(chosen)
                            : standard && standard[0] == '/' ? tr_path(standard, "tare")
                            : home && home[0]                ? tr_path(home, ".cache/tare")
                                                             : NULL;
    TR_AUTOFREE char *folder = top ? tr_path(top, "diff") : NULL;
    TR_AUTOFREE char *marker = folder ? tr_path(folder, "CACHEDIR.TAG") : NULL;
    char *cache = NULL;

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
    return cache;
}

/* Returns the descriptor; or -1, with EWOULDBLOCK if another command has the folder. */
static int try_lock(const char *folder, int flags)
{
    TR_AUTOFREE char *path = tr_path(folder, "lock");
    int lock = open(path, O_RDWR | O_CLOEXEC | flags, 0666);
    bool held = lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) == 0;
    int cause = errno;

    if (lock >= 0 && !held)
        close(lock);
    errno = cause;
    return held ? lock : -1;
}

static void empty(const char *folder, const char *const *kept)
{
    TR_AUTO(strings) names = {0};

    tr_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *path = tr_path(folder, names.items[i]);

        if (!tr_same(names.items[i], "lock") && !tr_is_among(names.items[i], kept))
            tr_remove_tree(path);
    }
}

/* Removes what the commands that have ended, or were killed, left behind. */
static void sweep(const char *top)
{
    TR_AUTO(strings) names = {0};

    tr_list_folder(top, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *folder = tr_path(top, names.items[i]);
        int lock = try_lock(folder, 0);

        if (lock >= 0) {
            empty(folder, NULL);
            close(lock);
        }
    }
}

bool tr_cache_open(struct build_cache *cache, const char *chosen, struct error *error)
{
    cache->top = open_top(chosen, error);
    for (size_t number = 0; cache->top && !cache->work; number++) {
        TR_AUTOFREE char *work = tr_format("%s/%zu", cache->top, number);
        bool ok = tr_make_folder(work, error) &&
                  ((cache->lock = try_lock(work, O_CREAT)) >= 0 || errno == EWOULDBLOCK ||
                   TR_FAIL(error, "can't lock %s: %s\n  choose another folder with --cache DIR",
                           work, strerror(errno)));

        cache->work = ok && cache->lock >= 0 ? tr_copy(work) : NULL;
        if (!ok)
            return false;
    }
    if (!cache->work)
        return false;
    empty(cache->work, NULL);
    sweep(cache->top);
    cache->scratch = tr_path(cache->work, "scratch");
    return tr_make_folder(cache->scratch, error);
}

void tr_cache_close(struct build_cache *cache, bool keeping)
{
    if (cache->work) {
        empty(cache->work, keeping ? TR_WORDS("old", "new") : NULL);
        close(cache->lock);
    }
    free(cache->scratch);
    free(cache->work);
    free(cache->top);
}

char *tr_cache_path(const struct build_cache *cache, const char *kind, const char *subject)
{
    return tr_format("%s/%s-%016" PRIx64, cache->top, kind, tr_hash_text(TR_HASH_START, subject));
}
