/* What benchmark::CPUInfo and benchmark::SystemInfo tell. */
#include "os/cpus.h"
#include "os/facts.h"
#include "os/probe.h"

#include <math.h>
#include <stdlib.h>
#include <tare-gbench/benchmark/tare/runtime.h>
#include <unistd.h>

_Static_assert((int)TR_MOST_CACHES <= TARE_GBENCH_MOST_CACHES, "every cache has a place");

/* Arm's Linux and macOS name no rate. An interruption can only lengthen a probe. */
static double measured_hertz(void)
{
    double cycle = NAN;

    for (int i = 0; i < 100; i++)
        cycle = fmin(cycle, tr_probe().ns[PROBE_ADD]);
    return 1e9 / cycle;
}

void tare_gbench_describe_machine(struct tare_gbench_machine *machine)
{
    struct facts facts = tr_machine_facts();
    struct cache caches[TR_MOST_CACHES];

    *machine =
        (struct tare_gbench_machine){.cpus = (int)tr_cpus_online(),
                                     .hertz = facts.hertz > 0 ? facts.hertz : measured_hertz(),
                                     .cache_count = tr_machine_caches(caches)};
    gethostname(machine->host, sizeof machine->host - 1);
    for (size_t i = 0; i < machine->cache_count; i++)
        machine->caches[i] = (struct tare_gbench_cache){
            *caches[i].type == 'd'   ? "Data"
            : *caches[i].type == 'i' ? "Instruction"
                                     : "Unified",
            caches[i].level, (int)fmin((double)caches[i].size, INT32_MAX)};
    free(facts.cpu);
    free(facts.governor);
    free(facts.libc);
}
