/* Finds events in macOS's database, as their numbers differ by chip, and packs them into passes. */
#include "kperf.h"

#include <ctype.h>
#include <string.h>

struct database {
    void *handle;
    int (*create)(const char *name, void **database);
    void (*release)(void *database);
    int (*event)(void *database, const char *name, void **event);
    int (*config_create)(void *database, void **config);
    void (*config_free)(void *config);
    int (*force_counters)(void *config);
    int (*add_event)(void *config, void **event, uint32_t user_only, uint32_t *conflicts);
    int (*classes)(void *config, uint32_t *classes);
    int (*map)(void *config, size_t *slots, size_t bytes);
    int (*registers)(void *config, uint64_t *registers, size_t bytes);
};

/* perf's name, then Apple's names and Intel's, best first. */
static const char *const aliases[][5] = {
    {"cycles", "FIXED_CYCLES", "CPU_CLK_UNHALTED.THREAD"},
    {"instructions", "FIXED_INSTRUCTIONS", "INST_RETIRED.ANY"},
    {"branches", "INST_BRANCH", "BR_INST_RETIRED.ALL_BRANCHES"},
    {"branch-misses", "BRANCH_MISPRED_NONSPEC", "BRANCH_MISPREDICT",
     "BR_MISP_RETIRED.ALL_BRANCHES"},
    {"cache-references", "LONGEST_LAT_CACHE.REFERENCE"},
    {"cache-misses", "L1D_CACHE_MISS_LD_NONSPEC", "L1D_CACHE_MISS_LD", "LONGEST_LAT_CACHE.MISS"},
    {"L1-dcache-load-misses", "L1D_CACHE_MISS_LD_NONSPEC", "L1D_CACHE_MISS_LD",
     "MEM_LOAD_RETIRED.L1_MISS"},
    {"L1-dcache-store-misses", "L1D_CACHE_MISS_ST_NONSPEC", "L1D_CACHE_MISS_ST"},
    {"L1-icache-load-misses", "L1I_CACHE_MISS_DEMAND", "ICACHE_64B.IFTAG_MISS", "ICACHE.MISSES"},
    {"LLC-load-misses", "PL2_CACHE_MISS_LD", "MEM_LOAD_RETIRED.L3_MISS"},
    {"dTLB-load-misses", "L1D_TLB_MISS_NONSPEC", "L1D_TLB_MISS",
     "DTLB_LOAD_MISSES.MISS_CAUSES_A_WALK"},
    {"iTLB-load-misses", "L1I_TLB_MISS_DEMAND"},
};

static bool load(struct database *database, const char *library)
{
    const struct wanted_symbol symbols[] = {
        {"kpep_db_create", &database->create},
        {"kpep_db_free", &database->release},
        {"kpep_db_event", &database->event},
        {"kpep_config_create", &database->config_create},
        {"kpep_config_free", &database->config_free},
        {"kpep_config_force_counters", &database->force_counters},
        {"kpep_config_add_event", &database->add_event},
        {"kpep_config_kpc_classes", &database->classes},
        {"kpep_config_kpc_map", &database->map},
        {"kpep_config_kpc", &database->registers},
        {NULL, NULL},
    };

    return tr_load_symbols(library, symbols) && database->create(NULL, &database->handle) == 0;
}

static void *find(const struct database *database, const char *name)
{
    char upper[TR_EVENT_NAME_SIZE] = "";
    void *event;

    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++)
        for (size_t j = 1; strcmp(aliases[i][0], name) == 0 && aliases[i][j]; j++)
            if (database->event(database->handle, aliases[i][j], &event) == 0)
                return event;
    for (size_t i = 0; name[i]; i++)
        upper[i] = (char)toupper((unsigned char)name[i]);
    return database->event(database->handle, upper, &event) == 0 ? event : NULL;
}

/* Works out the setting for cycles, instructions and then `events`, if they fit together. */
static bool configure(const struct database *database, struct kperf_event **events, size_t count,
                      struct kperf_pass *out)
{
    struct kperf_pass pass = {0};
    size_t slots[KPC_SLOTS] = {0};
    void *config;

    if (count + 2 > KPC_SLOTS || database->config_create(database->handle, &config) != 0)
        return false;

    bool ok = database->force_counters(config) == 0;

    for (size_t i = 0; ok && i < count + 2; i++) {
        void *event = find(database, i < 2 ? aliases[i][0] : events[i - 2]->request.name);

        ok = event && database->add_event(config, &event, 0, NULL) == 0;
    }
    ok = ok && database->classes(config, &pass.classes) == 0 &&
         database->map(config, slots, sizeof slots) == 0 &&
         database->registers(config, pass.config, sizeof pass.config) == 0;
    database->config_free(config);
    for (size_t i = 0; i < count + 2; i++)
        ok = ok && slots[i] < KPC_SLOTS;
    if (!ok)
        return false;
    pass.cycles = slots[0];
    pass.instructions = slots[1];
    for (size_t i = 0; i < count; i++)
        events[i]->slot = slots[i + 2];
    *out = pass;
    return true;
}

/* Puts an event in the first pass with room for it. Returns NULL or a reason. */
static const char *place(struct kperf *kperf, const struct database *database,
                         struct kperf_event *event)
{
    if (!find(database, event->request.name))
        return "macOS's database has no such event for this chip\n"
               "  its names are in /usr/share/kpep";
    for (size_t pass = 0;; pass++) {
        struct kperf_event *members[TR_MAX_EVENTS];
        size_t count = 0;

        for (struct kperf_event *other = kperf->events; other < event; other++)
            if (!other->fixed && !other->request.metric.unavailable &&
                other->request.metric.pass == pass)
                members[count++] = other;
        members[count++] = event;
        if (configure(database, members, count, &kperf->passes[pass])) {
            event->request.metric.pass = pass;
            return NULL;
        }
        if (count == 1)
            return "macOS can't put that event on a counter";
    }
}

void tr_kperf_plan(struct kperf *kperf, const char *library)
{
    struct database database = {0};
    bool tried = false, loaded = false;

    for (size_t i = 0; i < kperf->event_count; i++) {
        struct kperf_event *event = &kperf->events[i];

        if (event->fixed || event->request.metric.unavailable)
            continue;
        /* It is a large file, which cycles and instructions don't need. */
        loaded = tried ? loaded : load(&database, library);
        tried = true;
        event->request.metric.unavailable =
            loaded ? place(kperf, &database, event) : "macOS has no event database for this chip";
    }
    if (loaded)
        database.release(database.handle);
}
