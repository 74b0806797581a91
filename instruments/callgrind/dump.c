/* Reads the totals of a Callgrind profile. */
#include "callgrind.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char events[] = "\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n";
static const char totals[] = "\ntotals:";

/* The "summary" line leaves out other threads; "totals" has them all. */
static bool parse(const char *text, size_t size, uint64_t costs[COSTS])
{
    const char *at = memmem(text, size, totals, strlen(totals));

    if (!at || text[size - 1] != '\n' || !memmem(text, size, events, strlen(events)))
        return false;
    at += strlen(totals);
    /* Zeros at the end of the line are left out. */
    for (size_t i = 0; i < COSTS; i++) {
        costs[i] = 0;
        for (at += *at == ' '; *at >= '0' && *at <= '9'; at++)
            costs[i] = 10 * costs[i] + (uint64_t)(*at - '0');
    }
    return true;
}

/* It is mapped so as to leave the heap alone: a case's counts depend on the state of that. */
bool tr_read_dump(const char *path, uint64_t costs[COSTS])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat info;

    if (fd < 0)
        return false;

    size_t size = fstat(fd, &info) == 0 ? (size_t)info.st_size : 0;
    void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

    close(fd);
    if (text == MAP_FAILED)
        return false;

    bool ok = parse(text, size, costs);

    munmap(text, size);
    return ok;
}
