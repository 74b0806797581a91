/* Talks to one worker, and works out what became of one that stops answering. */
#include "runner/connection.h"

#include "os/clock.h"
#include "os/interrupt.h"
#include "worker/serve.h"

#include <math.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* A worker's children may keep its socket open after it has died, so the runner checks every
 * POLL_MS whether it has exited. */
enum { POLL_MS = 20, LONGEST_LOG = 16 << 20 };

static const double default_timeout = 60, launcher_slowdown = 10;

static void *serve_here(void *socket)
{
    tr_serve(&tr_registered_cases, (int)(intptr_t)socket, false, NO_SEQUEL);
    return NULL;
}

bool tr_connection_open(struct connection *connection, const struct command *command,
                        struct worker_input input, bool slow, const struct run_options *options)
{
    *connection = (struct connection){.channel.fd = -1,
                                      .input = input,
                                      .log = command->log,
                                      .options = options,
                                      .timeout = options->timeout};
    if (connection->timeout == 0)
        connection->timeout = default_timeout * (slow ? launcher_slowdown : 1);
    if (!command->words)
        connection->timeout = INFINITY;

    bool started = tr_process_start(&connection->process, command, input.fd, serve_here,
                                    &connection->channel.fd, &connection->error);

    if (!started || !input.is_bait)
        tr_close_worker_input(&connection->input);
    if (!started) {
        connection->status = STATUS_FAILED;
        return false;
    }
    for (size_t i = 0; i < options->plugins.count; i++) {
        tr_put(&connection->channel, "plugin");
        tr_put_text(&connection->channel, "path", options->plugins.items[i]);
    }
    return true;
}

void tr_connection_trust(struct connection *connection)
{
    connection->trusted = true;
    tr_process_spare(&connection->process);
}

void tr_connection_put_options(struct connection *connection)
{
    tr_put_text(&connection->channel, "events", connection->options->events);
    tr_put_text(&connection->channel, "scope", connection->options->thread_scope ? "thread" : NULL);
}

/* A failed write means that the worker has gone, which the next read finds and explains. */
void tr_connection_ask(struct connection *connection, const char *step)
{
    connection->step = step;
    connection->deadline = tr_unstopped_seconds() + connection->timeout;
    tr_channel_flush(&connection->channel);
}

void tr_connection_check_input(struct connection *connection)
{
    if (tr_took_bait(connection->input))
        tr_abandon_run(
            "the program reads its standard input, and only a file can be given to every "
            "worker anew\n  run it with < FILE, or with < /dev/null if it needs no input");
    if (connection->input.is_bait)
        tr_close_worker_input(&connection->input);
}

void tr_connection_abandon(struct connection *connection)
{
    if (connection->trusted)
        tr_connection_dismiss(connection);
    tr_process_end(&connection->process, false);
    tr_connection_check_input(connection);
    tr_channel_close(&connection->channel);
}

static bool lose(struct connection *connection, enum status status)
{
    connection->status = status;
    tr_connection_abandon(connection);
    return false;
}

bool tr_connection_reject(struct connection *connection)
{
    tr_error_set(&connection->error,
                 "the worker sent something that is not the protocol %s\n"
                 "  does the case write to a descriptor that it didn't open?",
                 connection->step);
    return lose(connection, STATUS_CRASHED);
}

static bool time_out(struct connection *connection)
{
    tr_error_set(&connection->error,
                 "no answer for %g s %s\n  if it is slow and not stuck, raise --timeout",
                 connection->timeout, connection->step);
    return lose(connection, STATUS_TIMEOUT);
}

static bool explain_exit(struct connection *connection, int status)
{
    connection->exited = status == 0;
    if (WIFSIGNALED(status))
        tr_error_set(&connection->error, "killed by signal %d (%s) %s", WTERMSIG(status),
                     strsignal(WTERMSIG(status)), connection->step);
    else
        tr_error_set(&connection->error, "exited with status %d %s", WEXITSTATUS(status),
                     connection->step);
    return lose(connection, STATUS_CRASHED);
}

/* Polls a socket, or sleeps if it is NULL, and adds the time to `waited`. It adds the nominal
 * length, so that a wait ends even if the clock is broken. The clock is used only if a signal cut
 * the nap short. */
static bool nap(struct pollfd *socket, int milliseconds, double *waited)
{
    double start = tr_seconds(), whole = milliseconds / 1000.0;
    int ready = poll(socket, socket ? 1 : 0, milliseconds);

    *waited += ready < 0 ? fmin(fmax(tr_seconds() - start, 0), whole) : whole;
    return ready > 0;
}

/* The socket closes a moment before the process can be reaped. */
static bool await_exit(const struct process *process, double seconds)
{
    double waited = 0;

    for (long tries = 0; !tr_process_has_exited(process); tries++) {
        if (waited > seconds || tr_interrupted())
            return false;
        if (tries < 200)
            sched_yield();
        else
            nap(NULL, 1, &waited);
    }
    return true;
}

static bool explain_silence(struct connection *connection)
{
    if (connection->process.pid && await_exit(&connection->process, 2))
        return explain_exit(connection, tr_process_end(&connection->process, true));
    tr_error_set(&connection->error,
                 "the worker closed its connection %s\n"
                 "  does the case close descriptors that it didn't open?",
                 connection->step);
    return lose(connection, tr_interrupted() ? STATUS_OK : STATUS_CRASHED);
}

static bool has_filled_log(const struct connection *connection)
{
    struct stat status;

    return connection->log && stat(connection->log, &status) == 0 && status.st_size > LONGEST_LOG;
}

enum wait_outcome { WAIT_READ, WAIT_ENDED, WAIT_GAVE_UP };

static enum wait_outcome await_input(struct connection *connection)
{
    struct pollfd socket = {.fd = connection->channel.fd, .events = POLLIN};
    double waited = 0;

    while (!tr_interrupted()) {
        if (nap(&socket, POLL_MS, &waited))
            return tr_channel_fill(&connection->channel) ? WAIT_READ : WAIT_ENDED;
        if (tr_process_has_exited(&connection->process) && poll(&socket, 1, 0) == 0)
            return WAIT_ENDED;
        if (waited > connection->timeout && !connection->trusted) {
            time_out(connection);
            return WAIT_GAVE_UP;
        }
        if (has_filled_log(connection)) {
            tr_error_set(&connection->error, "it only goes on printing");
            lose(connection, STATUS_TIMEOUT);
            return WAIT_GAVE_UP;
        }
    }
    lose(connection, STATUS_OK);
    return WAIT_GAVE_UP;
}

static bool next_message(struct connection *connection, struct message *message)
{
    for (;;) {
        enum take taken = tr_channel_take(&connection->channel, message);

        if (taken != TAKE_NOTHING_YET)
            return taken == TAKE_MESSAGE || tr_connection_reject(connection);
        /* Silence is timed by await_input. This is for a worker that talks and never finishes. */
        if (tr_unstopped_seconds() > connection->deadline + connection->timeout &&
            !connection->trusted)
            return time_out(connection);

        enum wait_outcome waited = await_input(connection);

        if (waited != WAIT_READ)
            return waited == WAIT_ENDED && explain_silence(connection);
    }
}

static bool refuse(struct connection *connection)
{
    connection->refused = true;
    return lose(connection, STATUS_FAILED);
}

bool tr_connection_hear(struct connection *connection, struct message *message)
{
    if (!connection->process.running || !next_message(connection, message))
        return false;
    if (!connection->greeted) {
        uint64_t protocol = tr_got_count(message, "protocol");

        if (!tr_same(message->verb, "hello") || protocol == 0)
            return tr_connection_reject(connection);
        if (protocol != TR_PROTOCOL) {
            tr_error_set(&connection->error, TR_OTHER_RELEASE);
            return refuse(connection);
        }
        connection->greeted = true;
        return tr_connection_hear(connection, message);
    }
    if (tr_same(message->verb, "fault")) {
        tr_error_set(&connection->error, "%s",
                     tr_got_text(message, "reason") ? tr_got_text(message, "reason") : "?");
        if (!connection->process.pid)
            tr_process_end(&connection->process, true);
        return refuse(connection);
    }
    return true;
}

bool tr_connection_close(struct connection *connection)
{
    enum wait_outcome waited;

    if (!connection->process.running)
        return false;
    tr_connection_ask(connection, "after the case had finished");
    shutdown(connection->channel.fd, SHUT_WR);
    while ((waited = await_input(connection)) == WAIT_READ) {
        connection->channel.taken = connection->channel.in.length;
        if (tr_unstopped_seconds() > connection->deadline)
            return time_out(connection);
    }
    if (waited == WAIT_GAVE_UP)
        return false;
    if (connection->process.pid && !await_exit(&connection->process, connection->timeout))
        return tr_interrupted() ? lose(connection, STATUS_OK) : time_out(connection);

    int status = tr_process_end(&connection->process, true);

    tr_channel_close(&connection->channel);
    return status == 0 || explain_exit(connection, status);
}

void tr_connection_dismiss(struct connection *connection)
{
    if (!connection->process.running)
        return;
    shutdown(connection->channel.fd, SHUT_WR);

    double waited = 0;

    while (connection->process.pid && waited < 5 && !tr_process_has_exited(&connection->process))
        nap(NULL, 1, &waited);
    tr_process_end(&connection->process, true);
    tr_channel_close(&connection->channel);
}
