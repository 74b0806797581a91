/* The machine, as macOS describes it through sysctl. */
#include "os/facts.h"

#include "base/memory.h"

#include <stdio.h>
#include <sys/sysctl.h>

/* Or 0. Some of these have 32 bits, which on every Mac come first. */
static size_t cache_size(const char *cores, const char *cache)
{
    char name[64];
    uint64_t bytes = 0;
    size_t size = sizeof bytes;

    snprintf(name, sizeof name, "%s.%scachesize", cores, cache);
    return sysctlbyname(name, &bytes, &size, NULL, 0) == 0 ? (size_t)bytes : 0;
}

size_t tr_machine_caches(struct cache *caches)
{
    static const struct {
        const char *name;
        struct cache cache;
    } known[] = {{"l1d", {1, "data", 0}},
                 {"l1i", {1, "instruction", 0}},
                 {"l2", {2, "unified", 0}},
                 {"l3", {3, "unified", 0}}};
    /* On Apple silicon the plain names describe the efficiency cores. Level 0 is the fastest. */
    const char *cores = cache_size("hw.perflevel0", "l1d") ? "hw.perflevel0" : "hw";
    size_t count = 0;

    for (size_t i = 0; i < TR_COUNT(known); i++) {
        caches[count] = known[i].cache;
        caches[count].size = cache_size(cores, known[i].name);
        count += caches[count].size > 0;
    }
    return count;
}

static char *ask(const char *name, const char *prefix)
{
    char value[256] = "";
    size_t size = sizeof value - 1;

    return sysctlbyname(name, value, &size, NULL, 0) == 0 ? tr_format("%s%s", prefix, value) : NULL;
}

struct facts tr_machine_facts(void)
{
    return (struct facts){.cpu = ask("machdep.cpu.brand_string", ""),
                          .libc = ask("kern.osproductversion", "macOS ")};
}
