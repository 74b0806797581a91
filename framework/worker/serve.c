/* Reads a runner's requests, opens the instruments that it names, and hands over. */
#include "worker/serve.h"

#include "base/number.h"
#include "builtin.h"
#include "os/process.h"
#include "worker/catalog.h"
#include "worker/describe.h"
#include "worker/job.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

const struct service tr_registered_cases = {tr_builtin_instruments, NULL, tr_describe_cases,
                                            tr_job_run};

struct server {
    const struct service *service;
    struct channel channel;
    struct catalog catalog;
    struct strings ids;
    struct meter meter;
    struct error error;
    enum sequel sequel;
};

int tr_runner_socket(void)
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

static bool open_instruments(struct server *server, const struct message *request,
                             enum tare_role role)
{
    struct tare_instrument_options options = {
        .size = sizeof options,
        .events = tr_got_text(request, "events"),
        .scope = tr_same(tr_got_text(request, "scope"), "thread") ? TARE_THREAD : TARE_PROCESS,
        .role = role,
        .threads = (size_t)tr_got_count(request, "threads")};

    server->meter.single = role == TARE_SINGLE;
    for (size_t i = 0; i < server->ids.count; i++) {
        const struct tare_instrument *instrument =
            tr_catalog_find(&server->catalog, server->ids.items[i], &server->error);

        if (!instrument)
            return false;
        tr_meter_add(&server->meter, instrument, &options);
    }
    return true;
}

/* Plugins always count as named. The rest join in only if the user named no instruments. */
static bool survey(struct server *server, const struct message *request)
{
    const struct catalog *catalog = &server->catalog;

    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->items[i].origin == PLUGGED_IN)
            tr_strings_add_once(&server->ids, catalog->items[i].instrument.id);

    size_t named = server->ids.count;

    for (size_t i = 0; tr_got_count(request, "defaults") && i < catalog->count; i++)
        if (catalog->items[i].origin == LINKED_IN ||
            tr_same(catalog->items[i].instrument.id, tr_system_counters->instrument->id))
            tr_strings_add_once(&server->ids, catalog->items[i].instrument.id);
    tr_strings_add_once(&server->ids, server->service->usual);
    if (!server->service->describe(&server->channel, &server->error) ||
        !open_instruments(server, request, TARE_SUPERVISOR))
        return false;
    for (size_t i = 0; i < server->meter.instrument_count; i++)
        tr_describe_instrument(&server->meter, i, i >= named, &server->channel);
    tr_put(&server->channel, "end");
    tr_put_count(&server->channel, "sequel", server->sequel);
    tr_channel_flush(&server->channel);
    /* The instruments stay open until the runner has finished or died. */
    while (tr_channel_fill(&server->channel))
        server->channel.taken = server->channel.in.length;
    return true;
}

static bool serve(struct server *server, bool own_process)
{
    struct message request;

    for (;;) {
        enum take taken = tr_channel_take(&server->channel, &request);

        if (taken == TAKE_RUBBISH)
            return TR_FAIL(&server->error, "the worker can't read the runner's request");
        if (taken == TAKE_NOTHING_YET) {
            if (!tr_channel_fill(&server->channel))
                return true;
        } else if (tr_same(request.verb, "plugin") && tr_got_text(&request, "path")) {
            if (!tr_catalog_load(&server->catalog, tr_got_text(&request, "path"), &server->error))
                return false;
        } else if (tr_same(request.verb, "instrument")) {
            tr_strings_add_once(&server->ids, tr_got_text(&request, "id"));
        } else if (tr_same(request.verb, "survey")) {
            if (own_process)
                signal(SIGPIPE, SIG_IGN);
            return survey(server, &request);
        } else if (tr_same(request.verb, "open")) {
            if (server->ids.count <= TR_MANUAL ||
                !tr_same(server->ids.items[TR_MANUAL], tr_manual_instrument.id))
                return TR_FAIL(&server->error, "the worker can't read the runner's request");
            if (!open_instruments(server, &request,
                                  tr_got_count(&request, "single") ? TARE_SINGLE : TARE_WORKER))
                return false;
            server->service->run(&server->channel, &request, &server->meter, own_process);
            server->meter = (struct meter){0};
            return true;
        } else {
            return TR_FAIL(&server->error, "tare %s has no request '%s'", TARE_VERSION,
                           request.verb);
        }
    }
}

void tr_serve(const struct service *service, int fd, bool own_process, enum sequel sequel)
{
    struct server server = {service, .channel.fd = fd, .sequel = sequel};

    if (own_process)
        tr_process_heed_lifeline();
    tr_put(&server.channel, "hello");
    tr_put_count(&server.channel, "protocol", TR_PROTOCOL);
    tr_put_text(&server.channel, "library", TARE_VERSION);
    tr_channel_flush(&server.channel);
    tr_strings_add_once(&server.ids, tr_wall_instrument.id);
    if (!tr_catalog_init(&server.catalog, service->instruments, &server.error) ||
        !serve(&server, own_process)) {
        tr_put(&server.channel, "fault");
        tr_put_text(&server.channel, "reason", server.error.text);
        tr_channel_flush(&server.channel);
    }
    tr_meter_close(&server.meter);
    tr_strings_free(&server.ids);
    tr_catalog_free(&server.catalog);
    /* The runner takes the socket's end as the sign that the process is gone. */
    if (own_process)
        server.channel.fd = -1;
    tr_channel_close(&server.channel);
}
