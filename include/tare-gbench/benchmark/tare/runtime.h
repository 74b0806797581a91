/* What the C++ headers ask of the library. The two come together, and none of this is for
 * programs to use. The library is C, so one build of it serves every C++ compiler and library. */
#ifndef TARE_GBENCH_RUNTIME_H
#define TARE_GBENCH_RUNTIME_H

#ifndef TARE_NO_SHORT_NAMES
#define TARE_NO_SHORT_NAMES
#endif
#include <tare.h>

/* ---- Registering ---- */

/* In the order of benchmark::BigO and benchmark::TimeUnit. */
enum tare_gbench_curve {
    TARE_GBENCH_NO_CURVE,
    TARE_GBENCH_CONSTANT,
    TARE_GBENCH_LINEAR,
    TARE_GBENCH_SQUARE,
    TARE_GBENCH_CUBE,
    TARE_GBENCH_LOG,
    TARE_GBENCH_N_LOG_N,
    TARE_GBENCH_BEST_CURVE,
    TARE_GBENCH_OWN_CURVE
};
enum { TARE_GBENCH_UNSET = -1, TARE_GBENCH_UNITS = 4 };

enum tare_gbench_step { TARE_GBENCH_SETUP, TARE_GBENCH_BODY, TARE_GBENCH_TEARDOWN };

struct tare_gbench_thread;

/* One of ComputeStatistics. Only its `compute` knows the type of `function`. */
struct tare_gbench_statistic {
    const char *name;
    bool is_fraction;
    double (*compute)(const struct tare_gbench_statistic *self, const double *values, size_t count);
    void (*function)(void);
};

/* One BENCHMARK. Its owner keeps it, and all that it points to. */
struct tare_gbench_family {
    void *owner;
    void (*list)(void *owner); /* calls tare_gbench_add_case for each of its cases */
    void (*run)(void *owner, enum tare_gbench_step step, struct tare_gbench_thread *thread);
    void (*destroy)(void *owner);

    const char *name, *file, *compiler, *flags;
    size_t line;
    const char *const *arg_names;
    size_t arg_name_count;
    const char *refusal; /* why its cases fail, or NULL */

    double min_time, min_warmup_time;
    int64_t iterations;
    int repetitions;
    int unit, aggregates_only; /* or TARE_GBENCH_UNSET */
    bool process_time, real_time, manual_time;
    const struct tare_gbench_statistic *statistics;
    size_t statistic_count;
    enum tare_gbench_curve curve;
    double (*own_curve)(int64_t size);
};

TARE_API void tare_gbench_add_family(struct tare_gbench_family *family);
TARE_API void tare_gbench_clear(void);

/* `threads` is 0 if the family names none. */
TARE_API void tare_gbench_add_case(const int64_t *args, size_t count, int threads);

/* Writes the ends, and between them 0 and the powers of `factor` with either sign, in order. */
enum { TARE_GBENCH_LONGEST_RANGE = 130 };
TARE_API size_t tare_gbench_range(int64_t first, int64_t last, int factor, int64_t *values);

/* ---- One call of a body, on one thread ---- */

enum tare_gbench_flag {
    TARE_GBENCH_RATE = 1,
    TARE_GBENCH_BY_THREADS = 2,
    TARE_GBENCH_EACH_ITERATION = 4,
    TARE_GBENCH_BY_ITERATIONS = 8,
    TARE_GBENCH_INVERT = INT32_MIN
};

struct tare_gbench_thread {
    const char *name;
    const int64_t *args;
    size_t arg_count;
    int index, count;
    int64_t begun; /* iterations, with all of the running batch */
    bool skipped, failed;
    bool finished; /* the loop is over */
};

/* The first of these begins the loop, and gives the size of each batch, or 0 at the end. The second
 * is for a body that takes `block` iterations at once, `after` which its batch would have fewer
 * than none: it gives how many are really left after the block, or -1 at the end. */
TARE_API int64_t tare_gbench_next(struct tare_gbench_thread *thread);
TARE_API int64_t tare_gbench_next_block(struct tare_gbench_thread *thread, int64_t block,
                                        int64_t after);

TARE_API int64_t tare_gbench_max_iterations(struct tare_gbench_thread *thread);
TARE_API void tare_gbench_pause(struct tare_gbench_thread *thread, bool paused);
TARE_API void tare_gbench_add_time(struct tare_gbench_thread *thread, double seconds);
TARE_API void tare_gbench_skip(struct tare_gbench_thread *thread, bool failed, const char *reason);
TARE_API void tare_gbench_label(struct tare_gbench_thread *thread, const char *label);

/* When the body has returned: each of its counters, and then the size that it gave or 0. */
TARE_API void tare_gbench_count(struct tare_gbench_thread *thread, const char *name, double value,
                                int flags);
TARE_API void tare_gbench_end_call(struct tare_gbench_thread *thread, int64_t size);

/* ---- The program ---- */

TARE_API int tare_gbench_main(int argc, char **argv);
TARE_API void tare_gbench_initialize(int *argc, char **argv, void (*help)(void));
TARE_API void tare_gbench_help(void);
TARE_API bool tare_gbench_report_unknown(int argc, char **argv);

/* A flag's value, by its name without "--benchmark_". */
TARE_API const char *tare_gbench_flag(const char *name);
TARE_API void tare_gbench_set_flag(const char *name, const char *value);
TARE_API bool tare_gbench_is_on(const char *name);
TARE_API const char *tare_gbench_program(void);

/* `share` is called now, and whenever the flags are about to be read or have been. */
TARE_API bool tare_gbench_share_flags_by(void (*share)(void));

TARE_API int tare_gbench_default_unit(void);
TARE_API const char *tare_gbench_unit_name(int unit);
TARE_API double tare_gbench_units_a_second(int unit);
TARE_API void tare_gbench_add_context(const char *key, const char *value);

/* Says on standard error, but not in a worker, that something has no effect. */
TARE_API void tare_gbench_note(const char *what, const char *why);

/* Runs the cases that match `filter`, or with NULL the flag, and gives their number. A run that
 * fails sets the program's exit code. */
enum { TARE_GBENCH_DISPLAY_REPORTER = 1, TARE_GBENCH_FILE_REPORTER = 2 };
TARE_API size_t tare_gbench_run(const char *filter, int reporters);
TARE_API void tare_gbench_fail_to_write(void); /* the file of a reporter */

/* After a run for a reporter: the rows of --benchmark_out, and the whole of it as text. A key that
 * a row lacks gives "" or NaN, and its counters end with NULL. */
TARE_API size_t tare_gbench_row_count(void);
TARE_API const char *tare_gbench_row_text(size_t row, const char *key);
TARE_API double tare_gbench_row_number(size_t row, const char *key);
TARE_API const char *tare_gbench_row_counter(size_t row, size_t index, double *number);
TARE_API char *tare_gbench_json(void);

struct tare_gbench_cache {
    const char *type;
    int level, size;
};

enum { TARE_GBENCH_MOST_CACHES = 8 };

struct tare_gbench_machine {
    int cpus;
    double hertz; /* or NaN */
    struct tare_gbench_cache caches[TARE_GBENCH_MOST_CACHES];
    size_t cache_count;
    char host[256];
};
TARE_API void tare_gbench_describe_machine(struct tare_gbench_machine *machine);

#endif
