/* Reads a runner's requests, opens the instruments that it names, and hands over. */
#include "worker/worker.h"

#include "builtin.h"
#include "support/memory.h"
#include "support/number.h"
#include "worker/catalog.h"
#include "worker/job.h"
#include "worker/survey.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>

struct worker {
    struct channel channel;
    struct catalog catalog;
    struct strings ids;
    struct meter meter;
    struct error error;
};

int tr_worker_socket(void)
{
    const char *text = getenv(TR_WORKER_VARIABLE);
    uint64_t fd;
    struct stat info;

    if (!text || !tr_parse_count(text, &fd) || fd > INT_MAX || fstat((int)fd, &info) != 0 ||
        !S_ISSOCK(info.st_mode))
        return -1;
    unsetenv(TR_WORKER_VARIABLE);
    fcntl((int)fd, F_SETFD, FD_CLOEXEC);
    return (int)fd;
}

#ifndef F_SETSIG
/* Linux kills the group itself when the lifeline closes. Elsewhere SIGIO is all that comes. */
static void end_group(int number)
{
    (void)number;
    kill(0, SIGKILL);
}
#endif

static void want(struct worker *worker, const char *id)
{
    if (id && !tr_strings_has(&worker->ids, id))
        tr_strings_add(&worker->ids, id);
}

static bool open_instruments(struct worker *worker, const struct message *request,
                             enum tare_role role)
{
    struct tare_instrument_options options = {
        .size = sizeof options,
        .events = tr_got_text(request, "events"),
        .scope = tr_same(tr_got_text(request, "scope"), "thread") ? TARE_THREAD : TARE_PROCESS,
        .role = role};

    for (size_t i = 0; i < worker->ids.count; i++) {
        const struct tare_instrument *instrument =
            tr_catalog_find(&worker->catalog, worker->ids.items[i], &worker->error);

        if (!instrument)
            return false;
        tr_meter_add(&worker->meter, instrument, &options);
    }
    return true;
}

/* Plugins always count as named. The rest join in only if the user named no instruments. */
static bool survey(struct worker *worker, const struct message *request)
{
    const struct catalog *catalog = &worker->catalog;

    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->items[i].origin == PLUGGED_IN)
            want(worker, catalog->items[i].instrument.id);

    size_t named = worker->ids.count;

    for (size_t i = 0; tr_got_count(request, "defaults") && i < catalog->count; i++)
        if (catalog->items[i].origin == LINKED_IN ||
            tr_same(catalog->items[i].instrument.id, tr_counter_instrument))
            want(worker, catalog->items[i].instrument.id);
    if (!tr_survey_put_cases(&worker->channel, &worker->error) ||
        !open_instruments(worker, request, TARE_SUPERVISOR))
        return false;
    for (size_t i = 0; i < worker->meter.device_count; i++)
        tr_survey_put_instrument(&worker->meter, i, i >= named, &worker->channel);
    tr_put(&worker->channel, "end");
    tr_channel_flush(&worker->channel);
    /* The instruments stay open until the runner has finished or died. */
    while (tr_channel_fill(&worker->channel))
        worker->channel.taken = worker->channel.in.length;
    return true;
}

static bool serve(struct worker *worker, bool own_process)
{
    struct message request;

    for (;;) {
        enum take taken = tr_channel_take(&worker->channel, &request);

        if (taken == TAKE_RUBBISH)
            return TR_FAIL(&worker->error, "the worker can't read the runner's request");
        if (taken == TAKE_NOTHING_YET) {
            if (!tr_channel_fill(&worker->channel))
                return true;
        } else if (tr_same(request.verb, "plugin") && tr_got_text(&request, "path")) {
            if (!tr_catalog_load(&worker->catalog, tr_got_text(&request, "path"), &worker->error))
                return false;
        } else if (tr_same(request.verb, "instrument")) {
            want(worker, tr_got_text(&request, "id"));
        } else if (tr_same(request.verb, "survey")) {
            if (own_process)
                signal(SIGPIPE, SIG_IGN);
            return survey(worker, &request);
        } else if (tr_same(request.verb, "open")) {
            if (!open_instruments(worker, &request, TARE_WORKER))
                return false;
            tr_job_run(&worker->channel, &request, &worker->meter, own_process);
            worker->meter = (struct meter){0};
            return true;
        } else {
            return TR_FAIL(&worker->error, "tare %s has no request '%s'", TARE_VERSION,
                           request.verb);
        }
    }
}

void tr_worker_serve(int fd, bool own_process)
{
    struct worker worker = {.channel.fd = fd};

#ifndef F_SETSIG
    if (own_process)
        signal(SIGIO, end_group);
#endif
    tr_put(&worker.channel, "hello");
    tr_put_count(&worker.channel, "protocol", TR_PROTOCOL);
    tr_put_text(&worker.channel, "library", TARE_VERSION);
    tr_channel_flush(&worker.channel);
    want(&worker, tr_wall_instrument.id);
    if (!tr_catalog_init(&worker.catalog, &worker.error) || !serve(&worker, own_process)) {
        tr_put(&worker.channel, "fault");
        tr_put_text(&worker.channel, "reason", worker.error.text);
        tr_channel_flush(&worker.channel);
    }
    tr_meter_close(&worker.meter);
    tr_strings_free(&worker.ids);
    tr_catalog_free(&worker.catalog);
    /* The runner takes the socket's end as the sign that the process is gone. */
    if (own_process)
        worker.channel.fd = -1;
    tr_channel_close(&worker.channel);
}
