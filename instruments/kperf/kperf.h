/* The parts of the kperf instrument. They build everywhere, so that tests can run them on Linux. */
#ifndef TR_KPERF_H
#define TR_KPERF_H

#include "../builtin.h"

/* The instrument's context, if it has one, stands in for tr_kperf_platform(). */
struct kperf_platform {
    const char *kperf, *kperfdata, *system; /* libraries, for dlopen */
    bool instructions_first;                /* Intel's order of the fixed counters */
};

const struct kperf_platform *tr_kperf_platform(void); /* NULL except on macOS */

enum { KPC_FIXED = 1, KPC_CONFIGURABLE = 2, KPC_SLOTS = 32 };

struct kpc {
    int (*force_all_ctrs_get)(int *forced);
    int (*force_all_ctrs_set)(int forced);
    uint32_t (*get_counting)(void);
    int (*set_counting)(uint32_t classes);
    uint32_t (*get_thread_counting)(void);
    int (*set_thread_counting)(uint32_t classes);
    uint32_t (*get_counter_count)(uint32_t classes);
    uint32_t (*get_config_count)(uint32_t classes);
    int (*get_config)(uint32_t classes, uint64_t *config);
    int (*set_config)(uint32_t classes, uint64_t *config);
    int (*get_thread_counters)(uint32_t thread, uint32_t count, uint64_t *counters);
};

/* One setting of the counters. */
struct kperf_pass {
    uint32_t classes;
    uint64_t config[KPC_SLOTS];
    size_t cycles, instructions; /* their slots */
};

struct kperf_event {
    struct event_request request;
    size_t slot;
    bool fixed; /* cycles or instructions, which every pass counts */
};

struct kperf {
    struct kpc kpc;
    int (*selfcounts)(int kind, void *counts, size_t size); /* set if it stands in for kpc */
    bool holding;                                           /* it has a share in the saved state */
    enum tare_scope scope;
    struct kperf_pass passes[TR_MAX_EVENTS];
    size_t pass;
    struct kperf_event events[TR_MAX_EVENTS];
    size_t event_count;
    struct count start[TR_MAX_EVENTS], stop[TR_MAX_EVENTS];
    uint64_t process_time, own_time; /* CPU time at the last start */
    const char *fault;               /* why the last span has no values */
    char reason[256];
};

/* A function to look up, and where to store its address. A NULL name ends a table. */
struct wanted_symbol {
    const char *name;
    void *address;
};

/* system.c. Connecting returns NULL or a reason; disconnect either way. */
bool tr_load_symbols(const char *library, const struct wanted_symbol *symbols);
const char *tr_kperf_connect(struct kperf *kperf, const struct kperf_platform *platform,
                             enum tare_role role);
void tr_kperf_disconnect(struct kperf *kperf);
bool tr_kperf_program(struct kperf *kperf);
bool tr_kperf_sample(const struct kperf *kperf, uint64_t slots[KPC_SLOTS]);

/* database.c: gives each event that isn't fixed a pass and a slot, or a reason. */
void tr_kperf_plan(struct kperf *kperf, const char *library);

extern const struct counter_interface tr_kperf_counters;

#endif
