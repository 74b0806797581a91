/* Signal handling for the runner. */
#include "os/interrupt.h"

#include "base/memory.h"

#include <signal.h>
#include <stdatomic.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD};
static struct sigaction before[TR_COUNT(signals)];
static bool caught;
static atomic_bool interrupted;

/* A handler, unlike SIG_IGN, is not handed down to workers and builds. */
static void note_signal(int number)
{
    if (number != SIGPIPE && number != SIGXFSZ)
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
}

bool tr_interrupted(void)
{
    return interrupted;
}
