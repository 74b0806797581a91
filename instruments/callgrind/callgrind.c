/* The callgrind instrument: exact counts from a simulated CPU, with no PMU or privileges. */
#include "callgrind.h"

#include <ctype.h>
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum request {
    RUNNING_ON_VALGRIND = 0x1001,
    DUMP = 'C' << 24 | 'T' << 16,
    ZERO = DUMP + 1,
    INSTRUMENT = DUMP + 4
};

#define METRIC(text, sum)                                                                          \
    {                                                                                              \
        {.size = sizeof(struct tare_metric),                                                       \
         .name = (text),                                                                           \
         .unit = "count",                                                                          \
         .better = TARE_LOWER,                                                                     \
         .kind = TARE_EXACT_COUNT},                                                                \
            (sum)                                                                                  \
    }

static const struct {
    struct tare_metric metric;
    unsigned costs; /* a bit for each cost that it adds up */
} metrics[] = {
    METRIC("instructions", 1 << IR),
    METRIC("branches", 1 << BC | 1 << BI),
    METRIC("branch-misses", 1 << BCM | 1 << BIM),
    METRIC("L1-dcache-loads", 1 << DR),
    METRIC("L1-dcache-load-misses", 1 << D1MR),
    METRIC("L1-dcache-stores", 1 << DW),
    METRIC("L1-dcache-store-misses", 1 << D1MW),
    METRIC("L1-icache-load-misses", 1 << I1MR),
    METRIC("LLC-load-misses", 1 << DLMR | 1 << ILMR),
    METRIC("LLC-store-misses", 1 << DLMW),
};

static const char unreadable[] = "Callgrind's counts can't be read\n  check that TMPDIR has space";

struct callgrind {
    struct launcher launcher;
    char stem[PATH_MAX]; /* of the dumps' paths, which end in their number */
    unsigned long dumps;
    long child_faults;
    uint64_t costs[COSTS];
    const char *fault; /* why the last span has no values */
};

/* Valgrind's client request: rotations that cancel out, which it recognises. A real CPU leaves the
 * answer 0. Spelled here so that building tare doesn't need Valgrind's headers. */
static uintptr_t ask(enum request request)
{
    volatile uintptr_t words[6] = {request};

#if defined(__x86_64__)
    uintptr_t answer = 0;

    __asm__ __volatile__("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                         "xchgq %%rbx, %%rbx"
                         : "+d"(answer)
                         : "a"(words)
                         : "cc", "memory");
    return answer;
#elif defined(__aarch64__)
    register uintptr_t answer __asm__("x3") = 0;
    register volatile uintptr_t *address __asm__("x4") = words;

    __asm__ __volatile__("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51\n"
                         "ror x12, x12, #61; orr x10, x10, x10"
                         : "+r"(answer)
                         : "r"(address)
                         : "cc", "memory");
    return answer;
#else
    return words[1];
#endif
}

static void explain_illegal_instruction(int number)
{
    static const char message[] =
        "callgrind: the case has an instruction that Valgrind can't run, such as AVX-512 or SVE\n"
        "  build it without them (-march=x86-64-v3), or declare them with .needs\n";

    signal(number, SIG_DFL);
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0)
        return; /* to the same instruction, which now ends the process */
}

/* Code built for a newer CPU can fail long before any instrument is opened. */
__attribute__((constructor(101))) static void watch_for_illegal_instructions(void)
{
    if (ask(RUNNING_ON_VALGRIND) && getenv(TR_CALLGRIND_FOLDER))
        signal(SIGILL, explain_illegal_instruction);
}

static const char *callgrind_open(void **self, const struct tare_instrument_options *options)
{
    struct callgrind *callgrind = *self = calloc(1, sizeof *callgrind);
    const char *folder = getenv(TR_CALLGRIND_FOLDER);

    if (!callgrind)
        return "out of memory";
    if (options->scope == TARE_THREAD)
        return "callgrind counts all threads together\n  leave out --scope thread";
    if (options->role == TARE_SUPERVISOR)
        return tr_launcher_open(&callgrind->launcher);
    if (!folder || !ask(RUNNING_ON_VALGRIND))
        return "this process is not running under Valgrind\n  leave out --in-process";
    snprintf(callgrind->stem, sizeof callgrind->stem, "%s/%ld", folder, (long)getpid());
    return NULL;
}

static void callgrind_close(void *self)
{
    struct callgrind *callgrind = self;

    if (callgrind)
        tr_launcher_close(&callgrind->launcher);
    free(callgrind);
}

static const struct tare_metric *callgrind_metric(void *self, size_t index)
{
    (void)self;
    return index < sizeof metrics / sizeof *metrics ? &metrics[index].metric : NULL;
}

/* It grows whenever a child has been waited for. */
static long child_faults(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_minflt;
}

static void callgrind_start(void *self)
{
    struct callgrind *callgrind = self;

    callgrind->child_faults = child_faults();
    ask(INSTRUMENT);
    ask(ZERO);
}

static void callgrind_stop(void *self)
{
    struct callgrind *callgrind = self;
    char path[PATH_MAX + 32];

    ask(DUMP);
    snprintf(path, sizeof path, "%s.%lu", callgrind->stem, ++callgrind->dumps);
    if (!tr_read_dump(path, callgrind->costs))
        callgrind->fault = unreadable;
    else if (child_faults() != callgrind->child_faults)
        callgrind->fault = "the case runs child processes, which callgrind doesn't count";
    else
        callgrind->fault = NULL;
    unlink(path);
}

static void callgrind_measurement(void *self, size_t index, struct tare_measurement *out)
{
    const struct callgrind *callgrind = self;

    out->unavailable = callgrind->fault;
    out->value = 0;
    for (size_t cost = 0; cost < COSTS; cost++)
        if (metrics[index].costs >> cost & 1)
            out->value += (double)callgrind->costs[cost];
}

static const char *const *callgrind_launcher(void *self)
{
    return ((struct callgrind *)self)->launcher.words;
}

const struct tare_instrument tr_callgrind_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "callgrind",
    .open = callgrind_open,
    .close = callgrind_close,
    .get_metric = callgrind_metric,
    .start = callgrind_start,
    .stop = callgrind_stop,
    .get_measurement = callgrind_measurement,
    .get_launcher = callgrind_launcher,
};

static const char *children_open(void **self, const struct tare_instrument_options *options)
{
    if (options->role == TARE_SUPERVISOR)
        return callgrind_open(self, options);
    *self = calloc(1, sizeof(struct callgrind));
    return !*self ? "out of memory" : getenv(TR_CALLGRIND_FOLDER) ? NULL : unreadable;
}

/* Takes in the dumps, whose names are processes' numbers. At a start, those are stale. */
static void children_collect(void *self)
{
    struct callgrind *callgrind = self;
    const char *path = getenv(TR_CALLGRIND_FOLDER);
    DIR *folder = path ? opendir(path) : NULL;
    size_t read = 0, found = 0;

    memset(callgrind->costs, 0, sizeof callgrind->costs);
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        uint64_t costs[COSTS] = {0};

        if (!isdigit((unsigned char)*entry->d_name))
            continue;
        snprintf(callgrind->stem, sizeof callgrind->stem, "%s/%s", path, entry->d_name);
        found++;
        read += tr_read_dump(callgrind->stem, costs);
        unlink(callgrind->stem);
        for (size_t i = 0; i < COSTS; i++)
            callgrind->costs[i] += costs[i];
    }
    if (folder)
        closedir(folder);
    callgrind->fault = read && read == found ? NULL : unreadable;
}

const struct tare_instrument tr_callgrind_children_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "callgrind",
    .open = children_open,
    .close = callgrind_close,
    .get_metric = callgrind_metric,
    .start = children_collect,
    .stop = children_collect,
    .get_measurement = callgrind_measurement,
    .get_launcher = callgrind_launcher,
};
