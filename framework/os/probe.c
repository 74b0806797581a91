/* The probes, in assembly so that no compiler or flag can change them. Elsewhere they are absent.
 */
#include "os/probe.h"

#include "os/clock.h"

#include <math.h>
#include <stdint.h>

#if defined(__x86_64__)
#define STEP(a, b) "add %" #b ", %" #a "\n xor %" #a ", %" #b "\n"
#define COUNT_DOWN "sub $1, %0\n jnz 1b"
#elif defined(__aarch64__)
#define STEP(a, b) "add %" #a ", %" #a ", %" #b "\n eor %" #b ", %" #b ", %" #a "\n"
#define COUNT_DOWN "subs %0, %0, #1\n b.ne 1b"
#endif

#ifdef STEP

#define TOP ".p2align 6\n 1:\n"
#define WIDE STEP(1, 2) STEP(3, 4) STEP(5, 6) STEP(7, 8) STEP(9, 10)

static double since(double start)
{
    double elapsed = 1e9 * (tr_seconds() - start);

    return elapsed > 0 ? elapsed : NAN;
}

double tr_probe_speed(void)
{
    uint64_t left = 8000, v[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    double start = tr_seconds();

    __asm__ __volatile__(TOP WIDE WIDE WIDE WIDE COUNT_DOWN
                         : "+r"(left), "+r"(v[0]), "+r"(v[1]), "+r"(v[2]), "+r"(v[3]), "+r"(v[4]),
                           "+r"(v[5]), "+r"(v[6]), "+r"(v[7]), "+r"(v[8]), "+r"(v[9])
                         :
                         : "cc", "memory");
    return round(since(start));
}

double tr_probe_cycle(void)
{
    enum { ITERATIONS = 2048, LINKS = 8 };
    uint64_t left = ITERATIONS, a = 1, b = 2;
    double start = tr_seconds();

    __asm__ __volatile__(TOP STEP(1, 2) STEP(1, 2) STEP(1, 2) STEP(1, 2) COUNT_DOWN
                         : "+r"(left), "+r"(a), "+r"(b)
                         :
                         : "cc", "memory");
    return since(start) / ITERATIONS / LINKS;
}

#else

double tr_probe_speed(void)
{
    return NAN;
}

double tr_probe_cycle(void)
{
    return NAN;
}

#endif
