/* A program with regions whose allocations fail when it chooses. test_regions.py builds it. */
#include "../failing_malloc.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <tare/regions.h>
#include <unistd.h>

/* So many more allocations succeed, and then so many fail. */
static long allowed, failures;

static bool fails(void)
{
    if (allowed-- > 0 || failures == 0)
        return false;
    failures--;
    errno = ENOMEM;
    return true;
}

static void call(const char *name)
{
    tare_region_begin(name);
    tare_region_end(name);
}

static ino_t identity(void)
{
    struct stat info;

    return stat("out.json", &info) == 0 ? info.st_ino : 0;
}

static int first_free_descriptor(void)
{
    int fd = dup(STDIN_FILENO);

    close(fd);
    return fd;
}

/* Starts the failures one allocation later each time, until a write is over before they start.
 * Prints how many writes were refused. */
static int write_with(long failing)
{
    int descriptor = first_free_descriptor(), refused = 0;
    char why[256];

    call("fed");
    tare_region_end("stray");
    for (long start = 0;; start++) {
        ino_t before = identity();

        allowed = start, failures = failing;

        bool written = tare_regions_write("out.json", why, sizeof why);
        bool unharmed = failures == failing;

        failures = 0;
        refused += !written;
        if (written == (identity() == before) || (!written && !strstr(why, "memory")) ||
            first_free_descriptor() != descriptor) {
            printf("at allocation %ld: %s\n", start, written ? "written" : why);
            return 1;
        }
        if (unharmed)
            return printf("%d\n", refused) < 0;
    }
}

static int exit_after(long allocations)
{
    puts("the program's own line");
    allowed = allocations, failures = LONG_MAX;
    call("first");
    call("second");
    return 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;

    long amount = strtol(argv[2], NULL, 10);

    return strcmp(argv[1], "write") == 0 ? write_with(amount) : exit_after(amount);
}
