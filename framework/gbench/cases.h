/* The cases of the registered families, under Google Benchmark's names. */
#ifndef TR_GBENCH_CASES_H
#define TR_GBENCH_CASES_H

#include <tare-gbench/benchmark/tare/runtime.h>

/* Those of benchmark::BenchmarkName, and the bits for three of them. */
enum { NAME_PARTS = 8, FUNCTION_PART = 1, ARGS_PART = 2, THREADS_PART = 1 << (NAME_PARTS - 1) };

struct google_case {
    const struct tare_gbench_family *family;
    size_t family_index, index; /* among those that the filter keeps */
    char *name;
    char *unique;            /* the name, with "#2" if it is the second case to have it */
    char *parts[NAME_PARTS]; /* of the name; any but the first may be NULL */
    const int64_t *args;
    size_t arg_count;
    int threads; /* 0 if the family names none */
};

/* Those that the filter keeps, in the order of registration. They last until the next call. */
const struct google_case *tr_gb_list_cases(const char *filter, size_t *count);

/* The parts whose bits are set, between slashes. The caller frees it. */
char *tr_gb_join_name(const struct google_case *the_case, unsigned parts);

/* Hands one to tare. */
void tr_gb_register(const struct google_case *the_case);

/* Its own options, or else the flags'. The first two are 0 if tare is to choose. */
double tr_gb_seconds_of(const struct google_case *the_case);
int64_t tr_gb_iterations_of(const struct google_case *the_case);
int tr_gb_repetitions_of(const struct google_case *the_case);

#endif
