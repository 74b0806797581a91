/* Reads Linux's schedstat. Other systems have no such file. */
#include "os/waits.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/files.h"

#include <fcntl.h>
#include <unistd.h>

/* In ns. Shorter waits may be for work that the case asked of the kernel, or of a server. */
static const double shortest_slice = 1e5;

static void read_totals(struct waits *waits)
{
    char text[80] = "", *rest = text;

    if (pread(waits->fd, text, sizeof text - 1, 0) > 0 && strtoull(text, &rest, 10) > 0) {
        waits->waited = (double)strtoull(rest, &rest, 10);
        waits->turns = (double)strtoull(rest, NULL, 10);
    }
}

struct waits tr_waits_open(void)
{
    struct waits waits = {.fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)};

    read_totals(&waits);
    return waits;
}

void tr_waits_close(struct waits *waits)
{
    if (waits->fd >= 0)
        close(waits->fd);
    waits->fd = -1;
}

double tr_waits_check(struct waits *waits)
{
    struct waits before = *waits;

    if (waits->fd < 0)
        return 0;
    waits->checked = (double)tr_nanoseconds();
    if (waits->checked - before.checked > shortest_slice)
        read_totals(waits);

    double waited = waits->waited - before.waited;

    return waited > shortest_slice * (waits->turns - before.turns) ? waited : 0;
}

double tr_waits_of(pid_t process)
{
    TR_AUTOFREE char *folder = tr_format("/proc/%ld/task", (long)process);
    TR_AUTO(strings) threads = {0};
    double waited = 0;

    tr_list_folder(folder, &threads);
    for (size_t i = 0; i < threads.count; i++) {
        TR_AUTOFREE char *path = tr_format("%s/%s/schedstat", folder, threads.items[i]);
        struct waits waits = {.fd = open(path, O_RDONLY | O_CLOEXEC)};

        read_totals(&waits);
        waited += waits.waited;
        tr_waits_close(&waits);
    }
    return waited;
}
