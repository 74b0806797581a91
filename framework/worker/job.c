/* The life of a case in its worker: set-up, threads, body, teardown and the last report. */
#include "worker/job.h"

#include "base/memory.h"
#include "base/random.h"
#include "builtin.h"
#include "os/cpus.h"
#include "os/features.h"
#include "os/sampler.h"
#include "registry/registry.h"
#include "worker/state.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static void put_done(struct channel *channel, enum mark mark, const char *reason)
{
    static const char *const statuses[] = {"ok", "skipped", "failed"};

    tr_put(channel, "done");
    tr_put_text(channel, "status", statuses[mark]);
    tr_put_text(channel, "reason", mark ? reason : NULL);
}

static struct job *guarded_job;
static struct sigaction before_segv, before_bus;

/* NOLINTBEGIN(bugprone-signal-handler): the fault is in a case's kernel, and nothing runs after */
static void on_fault(int number, siginfo_t *info, void *context)
{
    char reason[160];

    (void)context;
    if (tr_buffers_explain(&guarded_job->buffers, info->si_addr, reason, sizeof reason)) {
        put_done(guarded_job->channel, MARK_FAILED, reason);
        tr_channel_flush(guarded_job->channel);
        _exit(0);
    }
    sigaction(number, number == SIGSEGV ? &before_segv : &before_bus, NULL);
    if (info->si_code <= 0)
        raise(number); /* it was sent, so returning would not repeat it */
}
/* NOLINTEND(bugprone-signal-handler) */

static void watch_guards(struct job *job)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};

    guarded_job = job;
    sigaction(SIGSEGV, job ? &action : &before_segv, job ? &before_segv : NULL);
    sigaction(SIGBUS, job ? &action : &before_bus, job ? &before_bus : NULL);
}

/* Runs a part of the case, which a misused call or an exception may cut short. */
static void attempt(tare_state *state, void (*step)(tare_state *state), const char *part)
{
    if (setjmp(state->escape) != 0)
        return;
    if (state->job->family->guard_)
        state->job->family->guard_(state, step, part);
    else
        step(state);
}

static void *run_body(void *argument)
{
    tare_state *state = argument;

    state->stage = BEFORE_LOOP;
    if (!state->job->mark)
        attempt(state, state->job->family->body, "the body");
    tr_loop_leave(state);
    return NULL;
}

/* Followers wait for the lock until all have been started, or the team has been cut short. */
static void *run_follower(void *argument)
{
    tare_state *state = argument;

    pthread_mutex_lock(&state->job->team.lock);
    pthread_mutex_unlock(&state->job->team.lock);
    return run_body(state);
}

static void run_team(struct job *job, bool pin)
{
    pthread_t *threads = tr_alloc(job->team.size, sizeof(pthread_t));

    threads[0] = pthread_self();
    pthread_mutex_lock(&job->team.lock);
    for (size_t i = 1; i < job->team.size; i++) {
        int cause = tr_thread_start(&threads[i], run_follower, &job->states[i]);

        if (cause) {
            tare_fail(job->states, "can't start thread %zu: %s", i, strerror(cause));
            job->team.size = i;
        }
    }
    if (pin && job->team.size > 1)
        tr_cpus_spread(threads, job->team.size);
    pthread_mutex_unlock(&job->team.lock);
    run_body(job->states);
    for (size_t i = 1; i < job->team.size; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}

static void set_up(tare_state *state)
{
    struct job *job = state->job;

    if (job->family->setup)
        job->data = job->family->setup(state);
    job->is_set_up = true;
}

static void tear_down(tare_state *state)
{
    if (state->job->family->teardown)
        state->job->family->teardown(state->job->data);
}

static void run_case(struct job *job, bool pin)
{
    const char *lacking = tr_feature_lacking(job->family->needs);
    char reason[160];

    if (lacking) {
        tare_skip(job->states, "this CPU lacks %s", lacking);
        return;
    }
    attempt(job->states, set_up, "the set-up");
    if (!job->is_set_up)
        return;
    if (!job->mark)
        run_team(job, pin);
    attempt(job->states, tear_down, "the teardown");

    const void *trampled = tr_buffers_trampled(&job->buffers);

    if (trampled && tr_buffers_explain(&job->buffers, trampled, reason, sizeof reason))
        tare_fail(job->states, "%s", reason);
}

static void start_job(struct job *job, size_t row)
{
    size_t threads = 1;

    job->cell_count = tr_axis_row(job->family->args, row, job->cells);
    for (size_t i = 0; i < job->cell_count; i++)
        if (job->cells[i].threads)
            threads = (size_t)job->cells[i].number;
    job->at_start = tr_usage_so_far();
    job->sleeps_at_start = tr_sleeps_so_far();
    job->cold |= job->family->cold != 0;
    job->has_untimed_work = job->cold;
    pthread_mutex_init(&job->lock, NULL);
    tr_buffers_init(&job->buffers, job->checking);
    tr_team_init(&job->team, threads);
    job->states = tr_alloc(threads, sizeof *job->states);
    for (size_t i = 0; i < threads; i++) {
        job->states[i].job = job;
        job->states[i].index = i;
        job->states[i].random = tr_random_stream(job->seed, i);
        job->states[i].manual_time = tr_manual_sum(job->meter.instruments[TR_MANUAL].self);
        if (!job->states[i].manual_time)
            tr_out_of_memory();
    }
}

/* Before the set-up, so that the threads which that starts are sampled too. */
static void open_sampler(struct job *job, uint64_t period)
{
    struct error error;

    job->sampler = tr_sampler_open(period < UINT32_MAX ? (uint32_t)period : UINT32_MAX, &error);
    tr_put(job->channel, "sampler");
    tr_put_text(job->channel, "kind", job->sampler);
    tr_put_text(job->channel, "reason", job->sampler ? NULL : error.text);
}

static void end_job(struct job *job, bool with_data)
{
    bool checkable = job->buffers.count > 0;

    for (size_t i = 0; i < job->team.size; i++)
        checkable |= job->states[i].declared_output;
    if (job->sampler)
        tr_sampler_close();
    tr_meter_put_facts(&job->meter, job->channel);
    tr_label_put(job);
    tr_case_metrics_put(job);
    tr_inputs_put(job);
    tr_outputs_put(job, with_data);
    put_done(job->channel, job->mark, job->reason);
    tr_put_count(job->channel, "checkable", checkable);
    for (size_t i = 0; i < job->cell_count; i++)
        free(job->texts[i]);
    free(job->states);
    tr_team_destroy(&job->team);
    tr_buffers_free(&job->buffers);
    pthread_mutex_destroy(&job->lock);
}

void tr_job_run(struct channel *channel, const struct message *request, struct meter *meter,
                bool own_process)
{
    const char *name = tr_got_text(request, "case");
    size_t row = (size_t)tr_got_count(request, "row");
    bool with_data = tr_got_count(request, "data"), pin = tr_got_count(request, "pin");
    struct job job = {.channel = channel,
                      .family = name ? tr_registry_find(name, &row) : NULL,
                      .seed = tr_got_count(request, "seed"),
                      .checking = tr_got_count(request, "check"),
                      .tells_features = tr_got_count(request, "features"),
                      .cold = tr_got_count(request, "cold"),
                      .waits = tr_got_count(request, "waits") ? tr_waits_open()
                                                              : (struct waits){.fd = -1},
                      .meter = *meter};

    if (meter->instruments[0].unavailable) {
        put_done(channel, MARK_FAILED, meter->instruments[0].unavailable);
    } else if (!job.family) {
        put_done(channel, MARK_FAILED,
                 "the worker has no such case\n  every process must register the same cases");
    } else {
        if (tr_got_count(request, "place"))
            tr_cpus_visit((int)(tr_got_count(request, "place") - 1));
        start_job(&job, row);
        if (tr_got_count(request, "period"))
            open_sampler(&job, tr_got_count(request, "period"));
        if (job.checking && own_process)
            watch_guards(&job);
        run_case(&job, pin);
        if (job.checking && own_process)
            watch_guards(NULL);
        end_job(&job, with_data);
    }
    tr_waits_close(&job.waits);
    tr_meter_close(&job.meter);
    tr_channel_flush(channel);
}
