/* Watches folders with inotify. */
#include "os/notice.h"

#include "base/memory.h"
#include "os/files.h"

#ifdef __linux__
#include <dirent.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MOST_FOLDERS = 1000 };

struct notice tr_notice_open(bool opens)
{
    return (struct notice){inotify_init1(IN_NONBLOCK | IN_CLOEXEC), .opens = opens};
}

static void add_inner(const char *path, struct strings *folders)
{
    DIR *folder = opendir(path);

    for (struct dirent *entry;
         folder && folders->count < MOST_FOLDERS && (entry = readdir(folder));)
        if (entry->d_type == DT_DIR && *entry->d_name != '.')
            tr_strings_addf(folders, "%s/%s", path, entry->d_name);
    if (folder)
        closedir(folder);
}

void tr_notice_folder(struct notice *notice, const char *folder, bool deep)
{
    uint32_t events = notice->opens ? IN_OPEN : IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE;
    TR_AUTO(strings) found = {0};

    tr_strings_add_once(&found, folder);
    for (size_t i = 0; deep && i < found.count; i++)
        add_inner(found.items[i], &found);
    for (size_t i = 0; i < found.count; i++)
        if (inotify_add_watch(notice->fd, found.items[i], events) > (int)notice->folders.count)
            tr_strings_add(&notice->folders, found.items[i]);
}

void tr_notice_close(struct notice *notice, struct strings *paths)
{
    _Alignas(struct inotify_event) char block[8192];
    int waiting = 0;

    /* Another program may write without end, so later events are left. */
    ioctl(notice->fd, FIONREAD, &waiting);
    for (ssize_t size; waiting > 0 && (size = read(notice->fd, block, sizeof block)) > 0;
         waiting -= (int)size) {
        for (const char *at = block; at < block + size;) {
            const struct inotify_event *event = (const void *)at;
            TR_AUTOFREE char *path =
                event->len && event->wd > 0 && (size_t)event->wd <= notice->folders.count
                    ? tr_path(notice->folders.items[event->wd - 1], event->name)
                    : NULL;

            tr_strings_add_once(paths, path);
            at += sizeof *event + event->len;
        }
    }
    if (notice->fd >= 0)
        close(notice->fd);
    tr_strings_free(&notice->folders);
}
#else
struct notice tr_notice_open(bool opens)
{
    return (struct notice){-1, .opens = opens};
}

void tr_notice_folder(struct notice *notice, const char *folder, bool deep)
{
    (void)notice, (void)folder, (void)deep;
}

void tr_notice_close(struct notice *notice, struct strings *paths)
{
    (void)notice, (void)paths;
}
#endif
