/* Reads the floating-point unit's flag, and makes the branch predictor forget. */
#include "worker/signs.h"

#include "base/random.h"
#include "os/clock.h"
#include "stats/order.h"

/* A predictor keeps what has served it against pure noise, so each new pattern comes a few times.
 */
enum { PATTERNS = 32, PATTERN_LENGTH = 2048, REPEATS = 4 };
enum { PAIRS = TR_TRIALS / 2 };

/* A call that has lost what was learned takes so many times as long, and so many ns more. */
static const double least_factor = 1.2, least_excess = 200;

/* x86 has a flag for a subnormal operand, and Arm one for a result that underflowed. */
bool tr_met_subnormals(void)
{
#if defined(__x86_64__)
    const uint32_t flag = 1 << 1;
    uint32_t status;
    uint16_t x87; /* of long double */

    __asm__ __volatile__("stmxcsr %0\nfnstsw %1" : "=m"(status), "=a"(x87));
    if (x87 & flag)
        __asm__ __volatile__("fnclex");
    if (status & flag)
        __asm__ __volatile__("ldmxcsr %0" : : "m"((uint32_t){status & ~flag}));
    return (status | x87) & flag;
#elif defined(__aarch64__)
    const uint64_t flag = 1 << 3;
    uint64_t status;

    __asm__ __volatile__("mrs %0, fpsr" : "=r"(status));
    if (status & flag)
        __asm__ __volatile__("msr fpsr, %0" : : "r"(status & ~flag));
    return status & flag;
#else
    return false;
#endif
}

/* A predictor goes by the addresses of the last branches, so a few would reach only a part of it.
 */
#define BRANCH(n)                                                                                  \
    if (bits >> (n)&1)                                                                             \
        __asm__ __volatile__(".rept %c0\nnop\n.endr" : : "i"(1 + (n)*5 % 7));
#define FOUR(n) BRANCH(n) BRANCH((n) + 1) BRANCH((n) + 2) BRANCH((n) + 3)
#define SIXTEEN(n) FOUR(n) FOUR((n) + 4) FOUR((n) + 8) FOUR((n) + 12)

/* It touches no memory, so the caches keep the case's data. */
__attribute__((noinline)) static void take_branches(uint64_t bits)
{
    SIXTEEN(0) SIXTEEN(16) SIXTEEN(32) SIXTEEN(48)
}

static void repeat_pattern(uint64_t seed, uint64_t mask)
{
    for (size_t repeat = 0; repeat < REPEATS; repeat++)
        for (uint64_t random = seed, done = 0; done < PATTERN_LENGTH; done += 64)
            take_branches(tr_random(&random) & mask);
}

/* More jumps than a core keeps targets for, over more code than its first cache holds. */
static void displace_code(void)
{
#if defined(__x86_64__)
    __asm__ __volatile__(".rept 4096\njmp 1f\n.balign 8\n1:\n.endr");
#elif defined(__aarch64__)
    __asm__ __volatile__(".rept 4096\nb 1f\nnop\n1:\n.endr");
#endif
}

/* In the order ABBA, so that neither a trend nor a period favours one kind. */
static bool is_scrambled(size_t trial)
{
    return (trial + 1) / 2 % 2 == 0;
}

void tr_relearning_begin(struct relearning *relearning)
{
    size_t call = relearning->done % TR_TRIAL_LENGTH;
    bool scrambled = is_scrambled(relearning->done / TR_TRIAL_LENGTH);

    if (call == TR_EARLY_CALLS - 1 && !scrambled)
        displace_code();
    if (call)
        return;

    uint64_t start = tr_nanoseconds();

    if (scrambled) {
        for (size_t i = 0; i < PATTERNS; i++)
            repeat_pattern(tr_random(&relearning->random), UINT64_MAX);
        relearning->scramble_ns = tr_nanoseconds() - start;
    }
    for (int i = 0; i < 16 * PATTERNS && tr_nanoseconds() - start < relearning->scramble_ns; i++)
        repeat_pattern(0, 0);
}

static bool is_slower(double early, double usual)
{
    return early > least_factor * usual && early > usual + least_excess;
}

/* Most cases show in the first trial that they have nothing to forget. */
bool tr_relearning_end(struct relearning *relearning, double nanoseconds)
{
    size_t trial = relearning->done / TR_TRIAL_LENGTH, call = relearning->done++ % TR_TRIAL_LENGTH;

    if (call < TR_EARLY_CALLS)
        relearning->times[call][is_scrambled(trial)][trial / 2] = nanoseconds;
    else
        relearning->has_settled |=
            is_slower(relearning->times[TR_EARLY_CALLS - 1][1][0], nanoseconds);
    if (call == TR_TRIAL_LENGTH - 1 && is_scrambled(trial))
        relearning->factors[trial / 2] = relearning->times[0][1][trial / 2] / nanoseconds;
    return relearning->has_settled || relearning->done < TR_TRIAL_LENGTH;
}

/* A sign test, of each scrambled trial against the control beside it: one pair may disagree. */
static bool was_slowed(const double *usual, const double *early)
{
    double ratios[PAIRS], middle = tr_median(usual, PAIRS);
    size_t disagreeing = 0;

    for (size_t i = 0; i < PAIRS; i++) {
        ratios[i] = early[i] / usual[i];
        disagreeing += !(ratios[i] > 1);
    }
    return disagreeing <= 1 && is_slower(tr_median(ratios, PAIRS) * middle, middle);
}

/* One call teaches the predictor which way a branch mostly goes, as real use would. Only a pattern
 * that it had by heart slows the second too. Large code has such patterns whatever its input, so
 * the second call must lose more by them than by having all its code displaced. */
void tr_relearning_put(struct relearning *relearning, struct channel *channel)
{
    for (size_t call = 0; call < TR_EARLY_CALLS; call++)
        if (!relearning->has_settled ||
            !was_slowed(relearning->times[call][0], relearning->times[call][1]))
            return;
    tr_put(channel, "learned");
    tr_put_number(channel, "factor", tr_median(relearning->factors, PAIRS));
}
