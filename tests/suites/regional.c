/* A program with regions. Its argument picks what it does. */
#include "pages.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tare/regions.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 4 };

static long amount; /* the second argument */

static void call(const char *name)
{
    tare_region_begin(name);
    tare_region_end(name);
}

static void *nested(void *nothing)
{
    for (long i = 0; i < amount; i++) {
        tare_region_begin("outer");
        fault_pages(10);
        tare_region_begin("inner");
        fault_pages(20);
        tare_region_end("inner");
        tare_region_end("outer");
    }
    return nothing;
}

static void *busy(void *nothing)
{
    for (long i = 0; i < amount; i++)
        call("busy");
    return nothing;
}

/* Reports are written while the threads record and exit. */
static void run_threads(void *(*body)(void *), int reports)
{
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, body, NULL) != 0)
            abort();
    while (reports--)
        if (!tare_regions_write("midway.json", NULL, 0))
            abort();
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void threads(void)
{
    run_threads(nested, 0);
}

static void contended(void)
{
    run_threads(busy, 20);
}

static void churn(void)
{
    long rounds = amount;
    char line[256];

    for (amount = 100; rounds--;)
        run_threads(busy, 0);

    /* getrusage would give the peak of the program that started this one. */
    FILE *status = fopen("/proc/self/status", "r");

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    if (status)
        fclose(status);
}

static void unbalanced(void)
{
    tare_region_end("stray");
    tare_region_begin("outer");
    tare_region_begin("forgotten");
    tare_region_end("outer");
    call("fine");
    tare_region_begin("open");
}

static void names(void)
{
    char name[32];

    for (long i = 0; i < amount; i++) {
        snprintf(name, sizeof name, "name-%ld", i);
        call(name);
    }
    call("name-0");
}

static void deep(void)
{
    for (long i = 0; i < amount; i++)
        tare_region_begin("deep");
    for (long i = 0; i < amount; i++)
        tare_region_end("deep");
    call(NULL);
}

static void forking(void)
{
    call("parent");
    tare_region_begin("across");
    if (fork() == 0) {
        amount = 50;
        nested(NULL);
    } else {
        wait(NULL);
    }
    tare_region_end("across");
}

static void sleeping(void)
{
    for (int i = 0; i < 16; i++) {
        tare_region_begin("sleep");
        nanosleep(&(struct timespec){.tv_nsec = amount * 1000000}, NULL);
        tare_region_end("sleep");
    }
}

static void *write_often(void *path)
{
    for (long i = 0; i < amount; i++)
        if (!tare_regions_write(path, NULL, 0))
            abort();
    return NULL;
}

/* Two threads write one file, and a third writes another beside it. */
static void writers(void)
{
    pthread_t same, beside;

    call("written");
    if (pthread_create(&same, NULL, write_often, "one.json") != 0 ||
        pthread_create(&beside, NULL, write_often, "other.json") != 0)
        abort();
    write_often("one.json");
    pthread_join(same, NULL);
    pthread_join(beside, NULL);
}

/* The flush at exit comes too late, so the text shows only if the regions made one. */
static void unflushed(void)
{
    printf("held back");
    call("any");
    tare_regions_write(getenv("WRITE_TO"), NULL, 0);
    close(STDOUT_FILENO);
}

static void asking(void)
{
    char why[256];

    call("any");
    if (!tare_regions_write(getenv("WRITE_TO"), why, sizeof why))
        fprintf(stderr, "refused: %s\n", why);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"threads", threads},       {"contended", contended}, {"churn", churn},
                 {"unbalanced", unbalanced}, {"names", names},         {"deep", deep},
                 {"forking", forking},       {"sleeping", sleeping},   {"writers", writers},
                 {"unflushed", unflushed},   {"asking", asking}};

    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(argv[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
