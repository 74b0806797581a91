/* Keeps a closed pipe, or a limit on the size of files, from killing the program in a write. */
#include "base/memory.h"
#include "regions/regions.h"

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void tr_hold_signals(struct held_signals *held)
{
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < TR_COUNT(write_signals); i++)
        sigaddset(&set, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &set, &held->mask);
    sigpending(&held->pending);
}

void tr_release_signals(const struct held_signals *held)
{
    sigset_t pending, one;

    sigpending(&pending);
    for (size_t i = 0; i < TR_COUNT(write_signals); i++) {
        int number = write_signals[i];

        /* One that was waiting already is the program's. */
        if (sigismember(&pending, number) && !sigismember(&held->pending, number)) {
            sigemptyset(&one);
            sigaddset(&one, number);
            sigwait(&one, &number);
        }
    }
    pthread_sigmask(SIG_SETMASK, &held->mask, NULL);
}
