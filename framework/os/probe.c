/* The probes, in assembly so that no compiler or flag can change them. */
#include "os/probe.h"

#include "os/clock.h"

#include <math.h>
#include <stdbool.h>

#if defined(__x86_64__)
#define STEP(a, b) "add %" #b ", %" #a "\n xor %" #a ", %" #b "\n"
#define SQUARE "imul %1, %1\n"
#define COUNT_DOWN "sub $1, %0\n jnz 1b"
#elif defined(__aarch64__)
#define STEP(a, b) "add %" #a ", %" #a ", %" #b "\n eor %" #b ", %" #b ", %" #a "\n"
#define SQUARE "mul %1, %1, %1\n"
#define COUNT_DOWN "subs %0, %0, #1\n b.ne 1b"
#endif

#ifdef STEP

#define TOP ".p2align 6\n 1:\n"
#define WIDE STEP(1, 2) STEP(3, 4) STEP(5, 6) STEP(7, 8) STEP(9, 10)
#define FOUR(text) text text text text

enum { WIDE_TURNS = 1000, MULTIPLY_TURNS = 400, ADD_TURNS = 1200, LINKS = 8 };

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

static double per_turn(uint64_t elapsed, uint64_t turns)
{
    double net = (double)elapsed - timer.cost;

    return net > 0 ? net / (double)(turns * timer.lengths) : NAN;
}

struct probe tr_probe(void)
{
    if (!learn_timer())
        return (struct probe){NAN, NAN};

    uint64_t wide = WIDE_TURNS * timer.lengths, v[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    uint64_t chain = MULTIPLY_TURNS * timer.lengths, product = 3;
    uint64_t start = tr_nanoseconds();

    __asm__ __volatile__(TOP FOUR(WIDE) COUNT_DOWN
                         : "+r"(wide), "+r"(v[0]), "+r"(v[1]), "+r"(v[2]), "+r"(v[3]), "+r"(v[4]),
                           "+r"(v[5]), "+r"(v[6]), "+r"(v[7]), "+r"(v[8]), "+r"(v[9])
                         :
                         : "cc", "memory");

    uint64_t middle = tr_nanoseconds();

    __asm__ __volatile__(TOP FOUR(SQUARE SQUARE) COUNT_DOWN
                         : "+r"(chain), "+r"(product)
                         :
                         : "cc", "memory");

    uint64_t end = tr_nanoseconds();

    return (struct probe){TR_SPEED_TURNS * per_turn(middle - start, WIDE_TURNS),
                          per_turn(end - middle, MULTIPLY_TURNS) / LINKS};
}

double tr_probe_add(void)
{
    if (!learn_timer())
        return NAN;

    uint64_t left = ADD_TURNS * timer.lengths, a = 1, b = 2;
    uint64_t start = tr_nanoseconds();

    __asm__ __volatile__(TOP FOUR(STEP(1, 2)) COUNT_DOWN
                         : "+r"(left), "+r"(a), "+r"(b)
                         :
                         : "cc", "memory");
    return per_turn(tr_nanoseconds() - start, ADD_TURNS) / LINKS;
}

#else

struct probe tr_probe(void)
{
    return (struct probe){NAN, NAN};
}

double tr_probe_add(void)
{
    return NAN;
}

#endif
