/* Takes macOS's counters, programs them, and gives them back as they were. */
#include "kperf.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* The state is the whole system's, so a process saves it once however often it opens kperf. */
static struct {
    pthread_mutex_t lock;
    size_t holders;
    int forced;
    uint32_t counting, thread_counting;
    bool has_config;
    uint64_t config[KPC_SLOTS];
} saved = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The library stays loaded: another user in this process may be calling it. */
bool tr_load_symbols(const char *library, const struct wanted_symbol *symbols)
{
    void *handle = dlopen(library, RTLD_LAZY);

    for (; handle && symbols->name; symbols++) {
        void *function = dlsym(handle, symbols->name);

        if (!function)
            return false;
        memcpy(symbols->address, &function, sizeof function);
    }
    return handle;
}

static bool load_kpc(struct kpc *kpc, const char *library)
{
    const struct wanted_symbol symbols[] = {
        {"kpc_force_all_ctrs_get", &kpc->force_all_ctrs_get},
        {"kpc_force_all_ctrs_set", &kpc->force_all_ctrs_set},
        {"kpc_get_counting", &kpc->get_counting},
        {"kpc_set_counting", &kpc->set_counting},
        {"kpc_get_thread_counting", &kpc->get_thread_counting},
        {"kpc_set_thread_counting", &kpc->set_thread_counting},
        {"kpc_get_counter_count", &kpc->get_counter_count},
        {"kpc_get_config_count", &kpc->get_config_count},
        {"kpc_get_config", &kpc->get_config},
        {"kpc_set_config", &kpc->set_config},
        {"kpc_get_thread_counters", &kpc->get_thread_counters},
        {NULL, NULL},
    };

    return tr_load_symbols(library, symbols);
}

/* Saves the state and forces the counters. Returns 0 or an errno. */
static int take(const struct kpc *kpc, int forced)
{
    saved.forced = forced;
    saved.counting = kpc->get_counting();
    saved.thread_counting = kpc->get_thread_counting();
    errno = 0;
    if (kpc->force_all_ctrs_set(1) != 0)
        return errno ? errno : EIO;
    /* Forcing changes how many counters there are, so they are counted after it. */
    saved.has_config = kpc->get_config_count(KPC_CONFIGURABLE) <= KPC_SLOTS &&
                       kpc->get_config(KPC_CONFIGURABLE, saved.config) == 0;
    return 0;
}

static int hold(struct kperf *kperf, enum tare_role role)
{
    int forced = 0;

    errno = 0;
    if (kperf->kpc.force_all_ctrs_get(&forced) != 0)
        return errno ? errno : EIO;
    pthread_mutex_lock(&saved.lock);

    /* Only one process can force the counters. Workers come and go under their supervisor's hold,
     * and leave the restoring to it. */
    bool guest = forced && role == TARE_WORKER && !saved.holders;
    int cause = guest || saved.holders ? 0 : take(&kperf->kpc, forced);

    kperf->holding = !guest && cause == 0;
    saved.holders += kperf->holding;
    pthread_mutex_unlock(&saved.lock);
    return cause;
}

const char *tr_kperf_connect(struct kperf *kperf, const struct kperf_platform *platform,
                             enum tare_role role)
{
    const struct wanted_symbol fallback[] = {{"thread_selfcounts", &kperf->selfcounts},
                                             {NULL, NULL}};
    int cause = load_kpc(&kperf->kpc, platform->kperf) ? hold(kperf, role) : ENOENT;

    if (cause == EBUSY || cause == EACCES)
        return "another program holds the counters\n  quit Instruments or the other profiler";
    if (cause == 0) {
        uint32_t count = kperf->kpc.get_counter_count(KPC_FIXED | KPC_CONFIGURABLE);

        kperf->passes[0] = (struct kperf_pass){.classes = KPC_FIXED,
                                               .cycles = platform->instructions_first,
                                               .instructions = !platform->instructions_first};
        if (count > KPC_SLOTS)
            return "this chip has more counters than tare knows how to read";
        return kperf->kpc.get_counter_count(KPC_FIXED) < 2
                   ? "this machine has no counters, as is usual in a VM"
                   : NULL;
    }
    if (cause == EPERM)
        snprintf(kperf->reason, sizeof kperf->reason, "kperf needs root\n  run with sudo");
    else if (cause == ENOENT)
        snprintf(kperf->reason, sizeof kperf->reason, "%s can't be loaded", platform->kperf);
    else
        snprintf(kperf->reason, sizeof kperf->reason, "kperf failed: %s", strerror(cause));
    kperf->passes[0] = (struct kperf_pass){.instructions = 0, .cycles = 1};
    return tr_load_symbols(platform->system, fallback) ? NULL : kperf->reason;
}

void tr_kperf_disconnect(struct kperf *kperf)
{
    if (!kperf->holding)
        return;
    pthread_mutex_lock(&saved.lock);
    if (--saved.holders == 0) {
        kperf->kpc.set_thread_counting(saved.thread_counting);
        kperf->kpc.set_counting(saved.counting);
        if (saved.has_config)
            kperf->kpc.set_config(KPC_CONFIGURABLE, saved.config);
        kperf->kpc.force_all_ctrs_set(saved.forced);
    }
    pthread_mutex_unlock(&saved.lock);
}

bool tr_kperf_program(struct kperf *kperf)
{
    struct kperf_pass *pass = &kperf->passes[kperf->pass];

    if (kperf->selfcounts)
        return true;
    if (pass->classes & KPC_CONFIGURABLE && kperf->kpc.set_config(pass->classes, pass->config) != 0)
        return false;
    return kperf->kpc.set_counting(pass->classes) == 0 &&
           kperf->kpc.set_thread_counting(pass->classes) == 0;
}

bool tr_kperf_sample(const struct kperf *kperf, uint64_t slots[KPC_SLOTS])
{
    if (kperf->selfcounts)
        return kperf->selfcounts(1, slots, 2 * sizeof *slots) == 0;
    return kperf->kpc.get_thread_counters(0, KPC_SLOTS, slots) == 0;
}
