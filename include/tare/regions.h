/* Named regions: the time and events spent in parts of a running program, on any thread.
 *
 *     tare_region_begin("parse");
 *     parse(request);
 *     tare_region_end("parse");
 *
 * The environment is read at the first call:
 *   TARE_REGION_JSON    the results file to write at exit; %p stands for the process id
 *   TARE_REGION_EVENTS  a list as --events takes it, @FILE, or "none"; else cycles and instructions
 *   TARE_REGION_WARMUP  how many of each region's first calls to leave out
 * Regions never print: a mistake in the last two is named in the file.
 *
 * With TARE_NO_REGIONS defined, the calls compile to nothing and need no library. */
#ifndef TARE_REGIONS_H
#define TARE_REGIONS_H

#include "base.h"

#ifndef TARE_NO_REGIONS

/* Regions nest, and each includes those inside it. A region ends on the thread that began it; any
 * other end is reported in the results. The name is copied. Not for signal handlers. */
TARE_API void tare_region_begin(const char *name);
TARE_API void tare_region_end(const char *name);

/* Writes every call that has ended so far, while other threads carry on. On any failure, even for
 * lack of memory, it returns false with the reason in `why`, and the file is as it was. */
TARE_API bool tare_regions_write(const char *path, char *why, size_t why_size);

#else

#define tare_region_begin(name) ((void)(0 && *(name)))
#define tare_region_end(name) ((void)(0 && *(name)))

static inline __attribute__((unused)) bool tare_regions_write(const char *path, char *why,
                                                              size_t why_size)
{
    (void)path, (void)why, (void)why_size;
    return true;
}

#endif

#endif
