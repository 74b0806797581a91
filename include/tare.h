/* Writing benchmarks: declare a case, prepare its input, loop over the work, and describe it.
 *
 *     BENCHMARK(memcpy, .args = TARE_ARGS(64, 4096))
 *     {
 *         size_t n = tare_arg(state, 0);
 *         char *src = tare_buffer(state, n), *dst = tare_buffer(state, n);
 *         tare_set_bytes(state, n);
 *         TARE_LOOP(state) {
 *             memcpy(dst, src, n);
 *             tare_clobber();
 *         }
 *     }
 *
 * A call that is misused fails the case, with a message that names the call. In C++, so does an
 * exception that leaves the case, with its what(). */
#ifndef TARE_H
#define TARE_H

#include "tare/axis.h"
#include "tare/barrier.h"
#include "tare/base.h"
#include "tare/build.h"

/* One thread's view of the running case. It is valid until the body or the set-up returns. */
typedef struct tare_state tare_state;

/* ---- Declaring cases ---- */

/* A case, or one for each row of `args`. BENCHMARK and TARE_ADD fill the members up to `body` and
 * take the rest as options. Zero is the default, and C++ wants the options in this order. */
struct tare_case {
    size_t size TARE_ZERO_;
    const char *name TARE_ZERO_;
    const char *file TARE_ZERO_;
    size_t line TARE_ZERO_;
    const char *compiler TARE_ZERO_;
    const char *flags TARE_ZERO_;
    void (*body)(tare_state *state) TARE_ZERO_;

    const tare_axis *args TARE_ZERO_;
    void *(*setup)(tare_state *state)TARE_ZERO_; /* once per process, before the body */
    void (*teardown)(void *data) TARE_ZERO_;     /* gets setup's value, after a failure too */
    const char *baseline TARE_ZERO_;             /* the case that this one is a variant of */
    const char *needs TARE_ZERO_;                /* "avx2,fma": skipped on a CPU without them */
    const char *tags TARE_ZERO_;                 /* "quick,simd", for --tag */
    const void *user TARE_ZERO_;                 /* for tare_user; must outlive the run */
    size_t cold TARE_ZERO_;                      /* true: empty the caches before each iteration */
    double time TARE_ZERO_;                      /* seconds, unless --time is given */
    uint64_t iterations TARE_ZERO_;              /* in a batch, unless --iterations is given */
    const char *whole_name TARE_ZERO_;           /* for one row: in place of name/arguments */
    size_t once TARE_ZERO_; /* true: each process times its first `iterations`, with no warm-up */

    /* The C++ macros' own: the object that `body` calls, and what catches exceptions in `part`. */
    void *callable_ TARE_ZERO_;
    void (*guard_)(tare_state *state, void (*step)(tare_state *state), const char *part) TARE_ZERO_;
};

/* BENCHMARK(name, options...) { body } declares a case at file scope; the body sees `state`.
 * Define TARE_NO_SHORT_NAMES to keep only the long name. */
#define TARE_BENCHMARK(...) TARE_BENCHMARK_(__VA_ARGS__, )
#ifndef TARE_NO_SHORT_NAMES
#define BENCHMARK(...) TARE_BENCHMARK_(__VA_ARGS__, )
#endif

/* TARE_ADD("name", function, options...); adds a case at run time, in a TARE_REGISTER block or
 * before tare_main. Every process of the program must add the same cases. In C++, `function`
 * may be any callable, which is copied or moved, and kept until the program ends. */
#define TARE_ADD(...) TARE_ADD_(__VA_ARGS__, )

/* TARE_REGISTER(label) { ... } is a block at file scope that runs when cases are looked up. */
#define TARE_REGISTER(label) TARE_REGISTER_(TARE_NULL_, TARE_UNIQUE_(tare_register_##label))

/* What those macros call. tare_register copies the struct and its strings; a fault in it is
 * reported by tare_main before anything runs. tare_declare puts `describe` off until the case
 * `name` is needed, or any case if that is NULL; it keeps the pointer. Neither is thread-safe. */
TARE_API void tare_register(const struct tare_case *description);
TARE_API void tare_declare(const char *name, void (*describe)(void));

/* Runs the cases as the command line asks and returns the exit code. The program is started again
 * for each worker, with the same arguments, so whatever comes before this call runs again. */
TARE_API int tare_main(int argc, char **argv);

/* ---- The loop ---- */

/* Repeats its statement for as long as the runner wants. A body has exactly one loop, and leaves
 * it early only after tare_fail or tare_skip. */
#define TARE_LOOP(state)                                                                           \
    for (uint64_t tare_left_ = 0;                                                                  \
         __builtin_expect(tare_left_ != 0, 1) || (tare_left_ = tare_next_batch(state)) != 0;       \
         tare_left_ = tare_opaque_(tare_left_) - 1)

/* The same, with `void *in` pointing at `size` new bytes in each iteration. `prepare` fills them
 * untimed; if it is NULL they are random. They are aligned to 64 bytes, or to 16 if smaller. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `in` is a declarator */
#define TARE_LOOP_FRESH(state, in, size, prepare)                                                  \
    for (void *const *tare_at_ = TARE_NULL_, *in = TARE_NULL_;                                     \
         __builtin_expect(tare_at_ && (in = *tare_at_), 1) ||                                      \
         ((tare_at_ = tare_next_inputs(state, size, prepare)) && (in = *tare_at_));                \
         tare_step_(), ++tare_at_)
/* NOLINTEND(bugprone-macro-parentheses) */

/* What the loops call: the size of the next batch or 0, and its NULL-ended inputs or NULL. */
TARE_API uint64_t tare_next_batch(tare_state *state);
TARE_API void *const *tare_next_inputs(tare_state *state, size_t size,
                                       void (*prepare)(tare_state *state, void *in, size_t size));

/* For loops of other shapes. tare_await_batch ends the running batch and gives the size of the
 * next, or 0; nothing is timed until tare_next_batch begins it, which under `.once` may hand it out
 * in parts. tare_add_iterations says that the running batch did `count` more iterations than it was
 * asked for. */
TARE_API uint64_t tare_await_batch(tare_state *state);
TARE_API void tare_add_iterations(tare_state *state, uint64_t count);

/* Leave part of an iteration out of every instrument. Not for cases with TARE_THREADS. */
TARE_API void tare_pause(tare_state *state);
TARE_API void tare_resume(tare_state *state);

/* Adds time that another device measured. It becomes manual.time, which stands in for wall.time. */
TARE_API void tare_add_time(tare_state *state, double nanoseconds);

/* Mark the case, which should then return. The first mark stands, except that fail beats skip. */
TARE_API void tare_skip(tare_state *state, const char *format, ...) TARE_PRINTF_(2, 3);
TARE_API void tare_fail(tare_state *state, const char *format, ...) TARE_PRINTF_(2, 3);

/* ---- Inputs. The library owns all that these return, until the teardown has run. ---- */

/* The value on an axis, counted from 0 in the order written: an integer; any value as text (for a
 * file, its path); and a file's contents, followed by a zero byte that *size leaves out. */
TARE_API int64_t tare_arg(tare_state *state, size_t axis);
TARE_API const char *tare_arg_text(tare_state *state, size_t axis);
TARE_API const void *tare_arg_file(tare_state *state, size_t axis, size_t *size);

/* What `.setup` returned, and the `.user` option. */
TARE_API void *tare_data(tare_state *state);
TARE_API const void *tare_user(tare_state *state);

/* Memory that is faulted in and full of seeded random bytes, 64-byte aligned or `offset` bytes past
 * a multiple of `alignment`. Without memory the case fails and the call doesn't return. */
TARE_API void *tare_buffer(tare_state *state, size_t size);
TARE_API void *tare_buffer_aligned(tare_state *state, size_t size, size_t alignment, size_t offset);

/* Random data that depends only on --seed and the thread's index, in every release: 64 bits, a
 * number from 0 up to 1, and bytes. Random bytes make poor floats, as some are NaN. */
TARE_API uint64_t tare_random(tare_state *state);
TARE_API double tare_random_unit(tare_state *state);
TARE_API void tare_fill(tare_state *state, void *bytes, size_t size);

/* This thread's place among those of TARE_THREADS: 0 of 1 in any other case. */
TARE_API size_t tare_thread_index(tare_state *state);
TARE_API size_t tare_thread_count(tare_state *state);

/* ---- Describing the work, before or after the loop ---- */

/* Names the case for people, beside its name in every report. The text is copied, up to 4,096
 * bytes; NULL or "" takes it back. Of several threads' labels, that of the lowest index counts. */
TARE_API void tare_set_label(tare_state *state, const char *text);

/* What one iteration on this thread processes. Each becomes a rate: a `unit` of "FLOP" gives the
 * metric user.NAME in FLOP/s. For "bytes" or "items" that are not whole, leave `name` NULL. */
TARE_API void tare_set_bytes(tare_state *state, uint64_t bytes);
TARE_API void tare_set_items(tare_state *state, uint64_t items);
TARE_API void tare_set_rate(tare_state *state, const char *name, double amount, const char *unit);

/* A rate's inverse: user.NAME is the time that one of `amount` takes. */
TARE_API void tare_set_time_per(tare_state *state, const char *name, double amount);

/* Reports user.NAME as given, such as a compression ratio. Threads' values are averaged. */
TARE_API void tare_set_counter(tare_state *state, const char *name, double value, const char *unit,
                               enum tare_better better);

/* How many iterations this thread has begun, warm-up included: the divisor for a running total. */
TARE_API uint64_t tare_iterations(tare_state *state);

/* Declares a result, to be checked against the baseline's and across commits after one iteration.
 * It is read at once, or when the loop ends if declared before it. Floats may differ by `tolerance`
 * times the largest magnitude among the reference's. */
TARE_API void tare_output(tare_state *state, const void *bytes, size_t size);
TARE_API void tare_output_floats(tare_state *state, const float *values, size_t count,
                                 double tolerance);
TARE_API void tare_output_doubles(tare_state *state, const double *values, size_t count,
                                  double tolerance);

/* ---- The macros' workings ---- */

/* Hides the loop's counter, so that iterations can't be merged, vectorised or dropped. */
static inline __attribute__((always_inline, unused)) uint64_t tare_opaque_(uint64_t count)
{
    __asm__ __volatile__("" : "+r"(count));
    return count;
}

/* Has an effect, as far as the compiler knows, so that each iteration must take place. */
static inline __attribute__((always_inline, unused)) void tare_step_(void)
{
    __asm__ __volatile__("");
}

#define TARE_UNIQUE_(name) TARE_JOIN_(name##_, __LINE__)

TARE_API void *tare_callable_(tare_state *state);

#ifdef __cplusplus
#include "tare/cxx.h"
#else
#define TARE_ADD_(text, function, ...)                                                             \
    do {                                                                                           \
        __extension__ const struct tare_case tare_case_ = {.size = sizeof(struct tare_case),       \
                                                           .name = (text),                         \
                                                           .file = __FILE__,                       \
                                                           .line = __LINE__,                       \
                                                           .compiler = TARE_COMPILER_,             \
                                                           .flags = TARE_FLAGS_,                   \
                                                           .body = (function),                     \
                                                           __VA_ARGS__};                           \
        tare_register(&tare_case_);                                                                \
    } while (0)
#endif

#define TARE_REGISTER_(text, describe)                                                             \
    static void describe(void);                                                                    \
    TARE_AT_START_(TARE_JOIN_(describe, _start), tare_declare(text, describe))                     \
    static void describe(void)

/* The body starts a cache line, so that the code before it can't move its loop within one. */
#define TARE_BENCHMARK_(label, ...)                                                                \
    __attribute__((aligned(64))) static void TARE_UNIQUE_(tare_case_##label)(tare_state *);        \
    TARE_REGISTER_(#label, TARE_UNIQUE_(tare_describe_##label))                                    \
    {                                                                                              \
        TARE_ADD_(#label, TARE_UNIQUE_(tare_case_##label), __VA_ARGS__);                           \
    }                                                                                              \
    static void TARE_UNIQUE_(tare_case_##label)(__attribute__((unused)) tare_state * state)

#endif
