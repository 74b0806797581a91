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

static void add_text(context **facts, const char *key, const char *prefix, const char *name)
{
    char value[256] = "";
    size_t size = sizeof value - 1;

    if (sysctlbyname(name, value, &size, NULL, 0) != 0)
        return;

    char *text = tr_format("%s%s", prefix, value);

    tr_context_set_text(facts, key, text);
    free(text);
}

void tr_machine_add_facts(context **facts)
{
    add_text(facts, "cpu", "", "machdep.cpu.brand_string");
    add_text(facts, "libc", "macOS ", "kern.osproductversion");
}
