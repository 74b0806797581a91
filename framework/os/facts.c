/* The facts of the machine that every system gives in the same way. */
#include "os/facts.h"

#include "base/memory.h"

#include <jansson.h>
#include <math.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

size_t tr_largest_cache(void)
{
    struct cache caches[TR_MOST_CACHES];
    size_t largest = 0;

    for (size_t i = tr_machine_caches(caches); i-- > 0;)
        largest = caches[i].size > largest ? caches[i].size : largest;
    return largest;
}

static void add_caches(context *facts)
{
    struct cache caches[TR_MOST_CACHES];
    size_t count = tr_machine_caches(caches);
    json_t *list = count ? json_array() : NULL;

    for (size_t i = 0; i < count; i++)
        if (json_array_append_new(list, json_pack("{si ss sI}", "level", caches[i].level, "type",
                                                  caches[i].type, "size",
                                                  (json_int_t)caches[i].size)) != 0)
            tr_out_of_memory();
    if (count && json_object_set_new(facts, "caches", list) != 0)
        tr_out_of_memory();
}

void tr_context_add_machine(context **facts)
{
    struct utsname system;
    struct tm date;
    char stamp[32];
    double load;
    long cpus = sysconf(_SC_NPROCESSORS_ONLN);

    tr_context_set_text(facts, "tare", TARE_VERSION);
    if (gmtime_r(&(time_t){time(NULL)}, &date) &&
        strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", &date))
        tr_context_set_text(facts, "date", stamp);
    if (uname(&system) == 0) {
        char *kernel = tr_format("%s %s", system.sysname, system.release);

        tr_context_set_text(facts, "host", system.nodename);
        tr_context_set_text(facts, "kernel", kernel);
        tr_context_set_text(facts, "arch", system.machine);
        free(kernel);
    }
    tr_machine_add_facts(facts);
    if (cpus > 0)
        tr_context_set_number(facts, "cpus", (double)cpus);
    add_caches(*facts);
    if (getloadavg(&load, 1) == 1)
        tr_context_set_number(facts, "load", round(100 * load) / 100);
}
