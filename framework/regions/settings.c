/* Reads the regions' settings from the environment. */
#include "base/number.h"
#include "base/text.h"
#include "counters/system.h"
#include "regions/regions.h"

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
}

static void read_path(struct region_settings *settings)
{
    const char *path = variable("TARE_REGION_JSON");
    char folder[PATH_MAX];

    /* The program may change its folder before it exits. */
    bool relative = path && *path != '/' && !tr_same(path, "-") && getcwd(folder, sizeof folder);

    if (path && snprintf(settings->path, sizeof settings->path, "%s%s%s", relative ? folder : "",
                         relative ? "/" : "", path) >= (int)sizeof settings->path)
        *settings->path = '\0'; /* no file can have that path, but one might have a part of it */
}

void tr_read_region_settings(struct region_settings *settings)
{
    const char *warm_up = variable("TARE_REGION_WARMUP");

    read_path(settings);
    if (warm_up && !tr_parse_count(warm_up, &settings->warm_up)) {
        tr_error_set(&settings->why_no_warm_up,
                     "TARE_REGION_WARMUP: '%s' is not a number of calls, so none is left out",
                     warm_up);
        settings->warm_up = 0;
    }
    read_events(settings);
}
