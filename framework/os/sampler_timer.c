/* Samples from timers' signals, for where perf_event_open is refused.
 *
 * A timer on CPU time reaches every thread and wakes none, but comes only at the kernel's ticks.
 * One on real time can be much faster, but its signal would cut a sleep short. So only the driving
 * thread gets that one, and only while it has never slept. */
#include "os/sampler_linux.h"

#include "base/random.h"
#include "os/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#ifndef sigev_notify_thread_id /* glibc before 2.41 */
#define sigev_notify_thread_id _sigev_un._tid
#endif

static struct {
    uint32_t period, tick;
    pthread_t thread;
    int fast_timer; /* the kernel's own, as an older C library keeps its calls apart, in librt */
    _Atomic bool fast;
    uint64_t random;
} timers;

static uintptr_t address_in(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__aarch64__)
    return (uintptr_t)context->uc_mcontext.pc;
#else
    (void)context;
    return 1; /* in no file */
#endif
}

/* NOLINTBEGIN(bugprone-signal-handler): the calls only read and store */
static void on_signal(int number, siginfo_t *info, void *context)
{
    bool driving = pthread_equal(pthread_self(), timers.thread), fast = info->si_code == SI_TIMER;

    (void)number;
    if (fast == (driving && timers.fast))
        tr_sampler_add((struct sample){address_in(context), fast ? timers.period : timers.tick},
                       driving);
}
/* NOLINTEND(bugprone-signal-handler) */

static struct timespec as_time(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
}

static void set_ticks(uint32_t nanoseconds)
{
    struct timeval interval = {nanoseconds / 1000000000, nanoseconds % 1000000000 / 1000};

    setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL);
}

bool tr_timer_open(uint32_t period, struct error *error)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    struct timespec tick = {0};

    sigaction(SIGPROF, NULL, &before);
    if (before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN)
        return TR_FAIL(error, "perf_event_open is refused, and the program uses SIGPROF itself");
    event.sigev_notify_thread_id = (pid_t)syscall(SYS_gettid);
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timers.fast_timer) != 0)
        return TR_FAIL(error, "perf_event_open is refused, and so is a timer: %s", strerror(errno));
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    timers.tick = tick.tv_nsec > period ? (uint32_t)tick.tv_nsec : period;
    timers.period = period;
    timers.thread = pthread_self();
    timers.random = tr_nanoseconds();
    sigaction(SIGPROF, &action, NULL);
    set_ticks(timers.tick);
    return true;
}

/* The first signal comes at a random time, so that no part of a batch is favoured. */
void tr_timer_begin(bool fast)
{
    struct itimerspec times = {as_time(timers.period),
                               as_time(1 + tr_random(&timers.random) % timers.period)};

    timers.fast = fast;
    if (fast)
        syscall(SYS_timer_settime, timers.fast_timer, 0, &times, NULL);
}

void tr_timer_end(void)
{
    syscall(SYS_timer_settime, timers.fast_timer, 0, &(struct itimerspec){0}, NULL);
}

/* A signal that is still on its way must not end the process. */
void tr_timer_close(void)
{
    set_ticks(0);
    syscall(SYS_timer_delete, timers.fast_timer);
    signal(SIGPROF, SIG_IGN);
}
