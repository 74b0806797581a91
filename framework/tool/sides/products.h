/* Finds what a build made. */
#ifndef TR_SIDES_PRODUCTS_H
#define TR_SIDES_PRODUCTS_H

#include "tool/sides/build.h"
#include "tool/sides/snapshot.h"

bool tr_is_benchmark(const char *path);
bool tr_is_google_benchmark(const char *path); /* linked with the real library */

/* Whether the path lies among a build system's own trials. */
bool tr_is_probe(const char *path);

/* Lists the executables that fit `bench`, or all of the project's that use tare, relative to
 * site->output. `found` starts empty. */
void tr_find_benchmarks(const struct site *site, const char *bench, struct strings *found);

/* The same for those that are linked with the real Google Benchmark. */
void tr_find_google_benchmarks(const struct site *site, struct strings *found);

/* Adds the absolute paths of a side's shared libraries, under each of their names: first those that
 * `program` was linked with, built or committed, and then the others that the build made. */
void tr_find_libraries(const struct site *site, const struct snapshot *sources, const char *program,
                       struct strings *found);

#endif
