/* The machine, as macOS describes it through sysctl. */
#include "os/facts.h"

#include "base/memory.h"

#include <sys/sysctl.h>

size_t tr_machine_caches(struct cache *caches)
{
    static const struct {
        const char *name;
        struct cache cache;
    } known[] = {{"hw.l1dcachesize", {1, "data", 0}},
                 {"hw.l1icachesize", {1, "instruction", 0}},
                 {"hw.l2cachesize", {2, "unified", 0}},
                 {"hw.l3cachesize", {3, "unified", 0}}};
    size_t count = 0;

    for (size_t i = 0; i < TR_COUNT(known); i++) {
        uint64_t bytes = 0;
        size_t size = sizeof bytes;

        if (sysctlbyname(known[i].name, &bytes, &size, NULL, 0) == 0 && bytes) {
            caches[count] = known[i].cache;
            caches[count++].size = (size_t)bytes;
        }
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
