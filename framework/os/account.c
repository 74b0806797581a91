/* Reads Linux's schedstat. Other systems have no such file, and so no account. */
#include "os/account.h"

#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int tr_account_open(pid_t process)
{
    char path[48];

    snprintf(path, sizeof path, "/proc/%ld/schedstat", (long)process);
    return open(path, O_RDONLY | O_CLOEXEC);
}

struct account tr_account_read(int fd)
{
    char text[80] = "", *rest = text;
    bool known = fd >= 0 && pread(fd, text, sizeof text - 1, 0) > 0;
    double running = (double)strtoull(text, &rest, 10), waiting = (double)strtoull(rest, &rest, 10);
    double slices = (double)strtoull(rest, NULL, 10);

    return known && running > 0 ? (struct account){running, waiting, slices}
                                : (struct account){NAN, NAN, NAN};
}

double tr_account_stolen(struct account before, struct account after, double span)
{
    return after.slices == before.slices + 1 ? fmax(span - (after.running - before.running), 0) : 0;
}
