/* The facts that go in a run's context. */
#include "base/memory.h"
#include "os/cpus.h"
#include "os/facts.h"
#include "os/quota.h"
#include "results/results.h"

#include <math.h>
#include <sys/utsname.h>
#include <time.h>

static void put_caches(json_t *context)
{
    struct cache caches[TR_MOST_CACHES];
    size_t count = tr_machine_caches(caches);
    json_t *list = count ? tr_json_put(context, "caches", json_array()) : NULL;

    for (size_t i = 0; i < count; i++)
        tr_json_put(list, NULL,
                    json_pack("{si ss sI}", "level", caches[i].level, "type", caches[i].type,
                              "size", (json_int_t)caches[i].size));
}

void tr_context_put(json_t *context, const char *key, char *text)
{
    tr_json_put_text(context, key, text && *text ? text : NULL);
    free(text);
}

void tr_context_put_commit(json_t *context, const char *commit, bool dirty)
{
    tr_json_put_text(context, "commit", commit);
    if (commit)
        tr_json_put(context, "dirty", json_boolean(dirty));
}

json_t *tr_machine_context(void)
{
    json_t *context = json_object();
    struct facts facts = tr_machine_facts();
    struct utsname system;
    struct tm date;
    char stamp[32];
    double load;

    tr_json_put_text(context, "tare", TARE_VERSION);
    if (gmtime_r(&(time_t){time(NULL)}, &date) &&
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &date))
        tr_json_put_text(context, "date", stamp);
    if (uname(&system) == 0) {
        tr_context_put(context, "host", tr_copy(system.nodename));
        tr_context_put(context, "kernel", tr_format("%s %s", system.sysname, system.release));
        tr_context_put(context, "arch", tr_copy(system.machine));
    }
    tr_context_put(context, "cpu", facts.cpu);
    tr_context_put(context, "governor", facts.governor);
    tr_context_put(context, "libc", facts.libc);
    tr_json_put_count(context, "cpus", tr_cpus_online());
    tr_json_put_number(context, "cpu_quota", tr_cpu_quota(""));
    put_caches(context);
    if (getloadavg(&load, 1) == 1)
        tr_json_put_number(context, "load", round(100 * load) / 100);
    return context;
}
