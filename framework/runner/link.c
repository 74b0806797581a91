/* Talks to one worker, and works out what became of one that stops answering. */
#include "runner/link.h"

#include "support/clock.h"
#include "support/interrupt.h"

#include <math.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

/* A worker's children may keep its socket open after it has died, so it is looked at this often. */
enum { POLL_MS = 20, POLLS_BEFORE_IDLE = 25 };

static const double default_timeout = 60, launcher_slowdown = 10;

bool tr_link_open(struct link *link, const struct launch *launch, const struct run_options *options)
{
    *link = (struct link){.channel.fd = -1, .options = options, .timeout = options->timeout};
    if (link->timeout == 0)
        link->timeout = default_timeout * (launch->launcher ? launcher_slowdown : 1);
    if (!launch->path)
        link->timeout = INFINITY;
    if (!tr_process_start(&link->process, launch, &link->channel.fd, &link->error)) {
        link->status = STATUS_FAILED;
        return false;
    }
    for (size_t i = 0; i < options->plugins.count; i++) {
        tr_put(&link->channel, "plugin");
        tr_put_text(&link->channel, "path", options->plugins.items[i]);
    }
    return true;
}

void tr_link_put_options(struct link *link)
{
    tr_put_text(&link->channel, "events", link->options->events);
    tr_put_text(&link->channel, "scope", link->options->thread_scope ? "thread" : NULL);
}

/* A failed write means that the worker has gone, which the next read finds and explains. */
void tr_link_ask(struct link *link, const char *step)
{
    link->step = step;
    link->deadline = tr_seconds() + link->timeout;
    tr_channel_flush(&link->channel);
}

void tr_link_abandon(struct link *link)
{
    tr_process_end(&link->process, false);
    tr_channel_close(&link->channel);
}

static bool lose(struct link *link, enum status status)
{
    link->status = status;
    tr_link_abandon(link);
    return false;
}

bool tr_link_reject(struct link *link)
{
    tr_error_set(&link->error,
                 "the worker sent something that is not the protocol %s\n"
                 "  does the case write to a descriptor that it didn't open?",
                 link->step);
    return lose(link, STATUS_CRASHED);
}

static bool time_out(struct link *link)
{
    tr_error_set(&link->error,
                 "no answer for %g s %s\n  if it is slow and not stuck, raise --timeout",
                 link->timeout, link->step);
    return lose(link, STATUS_TIMEOUT);
}

static bool explain_exit(struct link *link, int status)
{
    if (WIFSIGNALED(status))
        tr_error_set(&link->error, "killed by signal %d (%s) %s", WTERMSIG(status),
                     strsignal(WTERMSIG(status)), link->step);
    else
        tr_error_set(&link->error, "exited with status %d %s", WEXITSTATUS(status), link->step);
    return lose(link, STATUS_CRASHED);
}

/* The socket closes a moment before the process can be reaped. Counting naps, and not reading the
 * clock, ends the wait even if the clock is broken. */
static bool await_exit(const struct process *process, double seconds)
{
    for (long tries = 0; !tr_process_has_exited(process); tries++) {
        if ((double)(tries - 200) > seconds * 1000 || tr_interrupted())
            return false;
        if (tries < 200)
            sched_yield();
        else
            poll(NULL, 0, 1);
    }
    return true;
}

static bool explain_silence(struct link *link)
{
    if (link->process.pid && await_exit(&link->process, 2))
        return explain_exit(link, tr_process_end(&link->process, true));
    tr_error_set(&link->error,
                 "the worker closed its connection %s\n"
                 "  does the case close descriptors that it didn't open?",
                 link->step);
    return lose(link, tr_interrupted() ? STATUS_OK : STATUS_CRASHED);
}

enum wait_outcome { WAIT_READ, WAIT_ENDED, WAIT_GAVE_UP };

static enum wait_outcome await_input(struct link *link)
{
    struct pollfd socket = {.fd = link->channel.fd, .events = POLLIN};

    for (long polls = 1; !tr_interrupted(); polls++) {
        if (poll(&socket, 1, POLL_MS) > 0)
            return tr_channel_fill(&link->channel) ? WAIT_READ : WAIT_ENDED;
        if (tr_process_has_exited(&link->process) && poll(&socket, 1, 0) == 0)
            return WAIT_ENDED;
        if ((double)polls * POLL_MS / 1000 > link->timeout) {
            time_out(link);
            return WAIT_GAVE_UP;
        }
        if (polls == POLLS_BEFORE_IDLE && link->options->while_waiting)
            link->options->while_waiting(link->options->context);
    }
    lose(link, STATUS_OK);
    return WAIT_GAVE_UP;
}

static bool next_message(struct link *link, struct message *message)
{
    for (;;) {
        enum take taken = tr_channel_take(&link->channel, message);

        if (taken != TAKE_NOTHING_YET)
            return taken == TAKE_MESSAGE || tr_link_reject(link);
        /* Silence is timed by await_input. This is for a worker that talks and never finishes. */
        if (tr_seconds() > link->deadline + link->timeout)
            return time_out(link);

        enum wait_outcome waited = await_input(link);

        if (waited != WAIT_READ)
            return waited == WAIT_ENDED && explain_silence(link);
    }
}

static bool refuse(struct link *link)
{
    link->refused = true;
    return lose(link, STATUS_FAILED);
}

bool tr_link_hear(struct link *link, struct message *message)
{
    if (!link->process.running || !next_message(link, message))
        return false;
    if (!link->greeted) {
        uint64_t protocol = tr_got_count(message, "protocol");

        if (!tr_same(message->verb, "hello") || protocol == 0)
            return tr_link_reject(link);
        if (protocol > TR_PROTOCOL) {
            tr_error_set(&link->error,
                         "it speaks protocol %llu, and tare %s knows only up to %d\n"
                         "  upgrade tare",
                         (unsigned long long)protocol, TARE_VERSION, TR_PROTOCOL);
            return refuse(link);
        }
        link->greeted = true;
        return tr_link_hear(link, message);
    }
    if (tr_same(message->verb, "fault")) {
        tr_error_set(&link->error, "%s",
                     tr_got_text(message, "reason") ? tr_got_text(message, "reason") : "?");
        if (!link->process.pid)
            tr_process_end(&link->process, true);
        return refuse(link);
    }
    return true;
}

bool tr_link_close(struct link *link)
{
    enum wait_outcome waited;

    if (!link->process.running)
        return false;
    tr_link_ask(link, "after the case had finished");
    shutdown(link->channel.fd, SHUT_WR);
    while ((waited = await_input(link)) == WAIT_READ) {
        link->channel.taken = link->channel.in.length;
        if (tr_seconds() > link->deadline)
            return time_out(link);
    }
    if (waited == WAIT_GAVE_UP)
        return false;
    if (link->process.pid && !await_exit(&link->process, link->timeout))
        return tr_interrupted() ? lose(link, STATUS_OK) : time_out(link);

    int status = tr_process_end(&link->process, true);

    tr_channel_close(&link->channel);
    return status == 0 || explain_exit(link, status);
}

void tr_link_dismiss(struct link *link)
{
    if (!link->process.running)
        return;
    shutdown(link->channel.fd, SHUT_WR);
    for (int naps = 0; link->process.pid && naps < 5000 && !tr_process_has_exited(&link->process);
         naps++)
        poll(NULL, 0, 1);
    tr_process_end(&link->process, true);
    tr_channel_close(&link->channel);
}
