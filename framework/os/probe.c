/* The probes, in assembly so that no compiler or flag can change them. */
#include "os/probe.h"

#include "os/clock.h"

#include <math.h>
#include <stdbool.h>

const char *const tr_probe_names[TR_PROBES] = {"multiply", "wide", "branch", "memory", "add"};

#if defined(__x86_64__)
#define STEP(a, b) "add %" #b ", %" #a "\n xor %" #a ", %" #b "\n"
#define SQUARE "imul %1, %1\n"
#define TRAFFIC                                                                                    \
    "mov (%11), %2\n mov 64(%11), %3\n test %1, %1\n jz 2f\n add %2, %3\n mov %1, 192(%11)\n"
#define COUNT_DOWN "sub $1, %0\n jnz 1b\n"
#elif defined(__aarch64__)
#define STEP(a, b) "add %" #a ", %" #a ", %" #b "\n eor %" #b ", %" #b ", %" #a "\n"
#define SQUARE "mul %1, %1, %1\n"
#define TRAFFIC                                                                                    \
    "ldr %2, [%11]\n ldr %3, [%11, #64]\n cbz %1, 2f\n add %3, %3, %2\n str %1, [%11, #192]\n"
#define COUNT_DOWN "subs %0, %0, #1\n b.ne 1b\n"
#endif

#ifdef STEP

#define WIDE STEP(1, 2) STEP(3, 4) STEP(5, 6) STEP(7, 8) STEP(9, 10)
#define FOUR(text) text text text text

enum { LINKS = 8 }; /* in each turn of a chain */

/* A probe grows by its own length for each step of the clock this long, up to a limit. */
enum { FINE_STEP = 35, MOST_LENGTHS = 40, STEPS_SEEN = 200 };

static struct {
    uint64_t lengths; /* 0 until the clock has been seen to move finely enough */
    double cost;      /* of reading it, in ns */
} timer;

static bool learn_timer(void)
{
    uint64_t step = UINT64_MAX, least = UINT64_MAX;

    if (timer.lengths)
        return true;
    for (int i = 0; i < STEPS_SEEN; i++) {
        uint64_t start = tr_nanoseconds(), elapsed = tr_nanoseconds() - start;

        step = elapsed && elapsed < step ? elapsed : step;
        least = elapsed < least ? elapsed : least;
    }
    timer.cost = (double)least;
    timer.lengths = step / FINE_STEP < MOST_LENGTHS ? 1 + step / FINE_STEP : 0;
    return timer.lengths;
}

/* Defines a function that gives the ns for one turn of a loop of that text. */
#define TIMED_LOOP(name, text)                                                                     \
    static double name(uint64_t turns)                                                             \
    {                                                                                              \
        _Alignas(256) static uint64_t room[32];                                                    \
        uint64_t left = turns * timer.lengths, v[10] = {3, 2, 3, 4, 5, 6, 7, 8, 9, 10};            \
        uint64_t start = tr_nanoseconds();                                                         \
                                                                                                   \
        __asm__ __volatile__(".p2align 6\n 1:\n" text COUNT_DOWN "2:"                              \
                             : "+&r"(left), "+&r"(v[0]), "+&r"(v[1]), "+&r"(v[2]), "+&r"(v[3]),    \
                               "+&r"(v[4]), "+&r"(v[5]), "+&r"(v[6]), "+&r"(v[7]), "+&r"(v[8]),    \
                               "+&r"(v[9])                                                         \
                             : "r"(room)                                                           \
                             : "cc", "memory");                                                    \
                                                                                                   \
        double net = (double)(tr_nanoseconds() - start) - timer.cost;                              \
                                                                                                   \
        return net > 0 ? net / (double)(turns * timer.lengths) : NAN;                              \
    }

TIMED_LOOP(time_multiplies, FOUR(SQUARE SQUARE))
TIMED_LOOP(time_wide, FOUR(WIDE))
TIMED_LOOP(time_branches, "")
TIMED_LOOP(time_memory, FOUR(TRAFFIC))
TIMED_LOOP(time_adds, FOUR(STEP(1, 2)))

struct probes tr_probe(void)
{
    struct probes probes = {{NAN, NAN, NAN, NAN, NAN}};

    if (learn_timer()) {
        probes.ns[PROBE_WIDE] = time_wide(1000);
        probes.ns[PROBE_MULTIPLY] = time_multiplies(400) / LINKS;
        probes.ns[PROBE_BRANCH] = time_branches(6000);
        probes.ns[PROBE_MEMORY] = time_memory(1000);
        probes.ns[PROBE_ADD] = time_adds(1000) / LINKS;
    }
    return probes;
}

#else

struct probes tr_probe(void)
{
    return (struct probes){{NAN, NAN, NAN, NAN, NAN}};
}

#endif
