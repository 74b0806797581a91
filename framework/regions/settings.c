/* Reads the regions' settings from the environment. */
#include "base/number.h"
#include "base/text.h"
#include "counters/system.h"
#include "os/output.h"
#include "regions/regions.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

/* A set-user-ID program must not read or write files at its caller's word. */
static const char *variable(const char *name)
{
    const char *value = getuid() == geteuid() && getgid() == getegid() ? getenv(name) : NULL;

    return value && *value ? value : NULL;
}

static void read_events(struct region_settings *settings)
{
    const char *choice = variable("TARE_REGION_EVENTS");
    struct error *why = &settings->why_no_events;

    if (choice && strcasecmp(choice, "none") == 0)
        return;
    settings->events = tr_choose_events(choice ? choice : TR_DEFAULT_EVENTS, NULL, why);
    if (settings->events)
        settings->supervisor = tr_system_open(settings->events, TARE_THREAD, TARE_SUPERVISOR, why);
    settings->event_count = tr_system_count(settings->supervisor, false);
    if (choice && !settings->supervisor)
        tr_say("TARE_REGION_EVENTS: %s", why->text);
    for (size_t i = 0; choice && i < settings->event_count; i++) {
        const struct tare_metric *metric = tr_system_metric(settings->supervisor, i);

        if (metric->unavailable)
            tr_say("TARE_REGION_EVENTS: %s unavailable: %s", metric->name, metric->unavailable);
    }
}

void tr_read_region_settings(struct region_settings *settings)
{
    const char *path = variable("TARE_REGION_JSON"), *warm_up = variable("TARE_REGION_WARMUP");
    char folder[PATH_MAX];

    /* The program may change its folder before it exits. */
    bool relative = path && *path != '/' && !tr_same(path, "-") && getcwd(folder, sizeof folder);

    if (path &&
        asprintf(&settings->path, "%s%s%s", relative ? folder : "", relative ? "/" : "", path) < 0)
        settings->path = NULL;
    if (warm_up && !tr_parse_count(warm_up, &settings->warm_up)) {
        tr_say("TARE_REGION_WARMUP: '%s' is not a number of calls, so none is left out", warm_up);
        settings->warm_up = 0;
    }
    read_events(settings);
}
