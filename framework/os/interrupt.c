/* Signal handling for the runner. */
#include "os/interrupt.h"

#include "base/memory.h"
#include "os/clock.h"

#include <signal.h>
#include <stdatomic.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD, SIGCONT};
static struct sigaction before[TR_COUNT(signals)];
static bool caught;
static atomic_bool interrupted, continued;
static char *why_abandoned;

/* A handler, unlike SIG_IGN, is not handed down to workers and builds. */
static void note_signal(int number)
{
    if (number == SIGCONT)
        continued = true;
    else if (number != SIGPIPE && number != SIGXFSZ)
        interrupted = true;
}

void tr_catch_interrupts(bool second_ends)
{
    for (size_t i = 0; i < TR_COUNT(signals); i++) {
        struct sigaction action = {.sa_handler = note_signal};

        if (!caught)
            sigaction(signals[i], NULL, &before[i]);
        if (signals[i] == SIGHUP && before[i].sa_handler == SIG_IGN)
            continue; /* nohup */
        if (signals[i] == SIGCHLD)
            action.sa_handler = SIG_DFL; /* if ignored, it would take workers' statuses away */
        if (signals[i] == SIGCONT)
            action.sa_flags = SA_RESTART;
        if (second_ends && (signals[i] == SIGINT || signals[i] == SIGTERM))
            action.sa_flags = (int)SA_RESETHAND;
        sigaction(signals[i], &action, NULL);
    }
    caught = true;
}

void tr_restore_interrupts(void)
{
    for (size_t i = 0; caught && i < TR_COUNT(signals); i++)
        sigaction(signals[i], &before[i], NULL);
    caught = false;
    interrupted = false;
    tr_replace(&why_abandoned, NULL);
}

bool tr_interrupted(void)
{
    return interrupted;
}

void tr_abandon_run(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (!atomic_exchange(&interrupted, true))
        why_abandoned = tr_vformat(format, args);
    va_end(args);
}

const char *tr_why_abandoned(void)
{
    return why_abandoned;
}

/* Nothing tells when a stop began, so all the time since the last reading is left out. */
double tr_unstopped_seconds(void)
{
    static double last, left_out;
    bool stopped = false;
    double now;

    do {
        stopped |= atomic_exchange(&continued, false);
        now = tr_seconds();
    } while (continued);
    left_out += stopped && last > 0 ? now - last : 0;
    last = now;
    return now - left_out;
}
