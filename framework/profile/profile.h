/* Where one side of a case spent its loop, function by function, over several processes. */
#ifndef TR_PROFILE_PROFILE_H
#define TR_PROFILE_PROFILE_H

#include "base/index.h"
#include "profile/symbols.h"
#include "runner/program.h"
#include "runner/samples.h"

enum { TR_MOST_PROFILED = 64 }; /* processes */

/* One symbol of a function, which may have a cold part and clones too. */
struct part {
    struct symbol *symbol; /* in the first layout that it was seen in */
    double *weights;       /* for each of its bytes */
    double weight;
    struct part_hit {
        uint32_t offset, process;
        double weight;
    } * hits;
    size_t hit_count;
};

/* A name in brackets stands for what has no symbol, and has no parts. */
struct profiled {
    char *key, *name; /* the key tells static functions of one name apart */
    char *library;
    const struct binary *unnamed_in; /* if it stands for the rest of a file */
    const struct profiled *host; /* in a split profile: the first of the whole one that it is in */
    struct part *parts;
    size_t part_count;
    double weights[TR_MOST_PROFILED], weight; /* in each process, and in all */
    double variance;                          /* of that sum, by the chance of sampling alone */
};

/* Starts zeroed, but for `binaries`. Weights are ns of CPU time, or instructions. */
struct profile {
    struct binaries *binaries;
    struct profiled *functions;
    size_t count;
    struct index keys;
    double weight;

    size_t processes;
    double iterations[TR_MOST_PROFILED];
    double times[TR_MOST_PROFILED]; /* ns in the loop; with threads, less than their weights */
    bool sampled;                   /* and not counted */
};

/* `unsampled` is the ns of its time that no sample could fall in. */
void tr_profile_add(struct profile *profile, const struct samples *samples, double iterations,
                    double time, double unsampled);
const struct profiled *tr_profile_find(const struct profile *profile,
                                       const char *key); /* or NULL */
void tr_profile_free(struct profile *profile);

/* The same samples by the function of the source that they came from, wherever that was inlined.
 * The caller frees it before `whole` grows. */
struct profile tr_profile_split(const struct profile *whole);

/* Whether the function is inlined in that part, and has no symbol of its own there. */
bool tr_is_inlined(const struct profiled *function, const struct part *part);

/* Each of the next two fills a profile for each of one or two cases that have been timed, and
 * leaves the cases as they are. Where a profile stays empty, the binaries have a remark. `labels`
 * name the sides in those. */

/* sample.c: gives them turns for about so many more seconds, in up to so many more processes each.
 * False if one could not be sampled. */
bool tr_profile_time(struct case_state *const *cases, size_t count, const char *const *labels,
                     double seconds, size_t processes, struct profile *profiles);

/* callgrind.c: counts exactly. */
void tr_profile_instructions(struct case_state *const *cases, size_t count,
                             const char *const *labels, struct profile *profiles);

/* For those two: says that a worker gave no profile. */
struct worker;
void tr_profile_remark(struct profile *profile, const struct worker *worker, const char *label);

#endif
