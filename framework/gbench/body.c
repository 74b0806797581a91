/* Runs a suite's body on tare's batches.
 *
 * Most bodies are called once, and their loop goes through every batch. One that must run a known
 * number of iterations, by Iterations() or by reading max_iterations, is called anew for each. */
#include "gbench/body.h"

#include "base/memory.h"
#include "gbench/cases.h"
#include "gbench/counters.h"
#include "worker/state.h"

#include <pthread.h>
#include <stdatomic.h>

bool tr_gb_wants_rows;

/* What the threads of a case share. */
struct crew {
    const struct google_case *the_case;
    atomic_bool anew; /* each call of the body gets one batch */
    bool unready;     /* its Setup failed */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t met;
    int waiting;
    uint64_t meetings;
    struct totals totals; /* of this call, as are the next two */
    int64_t iterations, size;
};

struct body_call {
    struct tare_gbench_thread thread; /* first, so that its address is the call's */
    tare_state *state;
    struct crew *crew;
    enum tare_gbench_step step;
    bool over; /* tare has no more batches */
    bool paused, has_time;
    int64_t planned; /* if it gets one batch: the iterations in that, once known */
    int64_t beyond;  /* iterations that whole blocks added */
};

static struct body_call *call_of(struct tare_gbench_thread *thread)
{
    return (struct body_call *)thread;
}

static bool is_looping(const struct body_call *call)
{
    return call->thread.begun && !call->thread.finished;
}

void tare_gbench_skip(struct tare_gbench_thread *thread, bool failed, const char *reason)
{
    struct body_call *call = call_of(thread);

    if (call->paused)
        tare_resume(call->state);
    call->paused = false;
    (failed ? tare_fail : tare_skip)(call->state, "%s", *reason ? reason : "it gave no reason");
    thread->skipped = true;
    thread->failed |= failed;
}

/* Once a case is marked, tare ends its loop as soon as every thread has come. */
static void leave_loop(struct body_call *call)
{
    while (!call->over)
        call->over = tare_next_batch(call->state) == 0;
    call->thread.finished = true;
}

int64_t tare_gbench_next(struct tare_gbench_thread *thread)
{
    struct body_call *call = call_of(thread);

    if (call->paused)
        tare_gbench_skip(thread, true, "an iteration ended without its ResumeTiming");
    if (thread->finished)
        return 0;
    if (thread->skipped || call->over) {
        leave_loop(call);
        return 0;
    }
    if (!thread->begun && call->crew->anew)
        call->planned = (int64_t)tare_await_batch(call->state);
    if (call->crew->anew && thread->begun >= call->planned) {
        call->over = !thread->begun || tare_await_batch(call->state) == 0;
        thread->finished = true;
        return 0;
    }

    int64_t size = (int64_t)tare_next_batch(call->state);

    thread->begun += size;
    thread->finished = call->over = size == 0;
    return size;
}

/* A batch ends on a whole block, and tare is told by how much that lengthens it. */
int64_t tare_gbench_next_block(struct tare_gbench_thread *thread, int64_t block, int64_t after)
{
    int64_t left = after + block;

    if (block < 1)
        tare_gbench_skip(thread, true, "KeepRunningBatch needs 1 or more iterations");
    if ((left == 0 || thread->skipped) && (left = tare_gbench_next(thread)) == 0)
        return -1;
    if (left >= block)
        return left - block;
    tare_add_iterations(call_of(thread)->state, (uint64_t)(block - left));
    thread->begun += block - left;
    call_of(thread)->beyond += block - left;
    return 0;
}

/* It is never 0, as bodies divide by it. */
int64_t tare_gbench_max_iterations(struct tare_gbench_thread *thread)
{
    struct body_call *call = call_of(thread);
    int64_t count = call->planned ? call->planned : thread->begun - call->beyond;

    if (call->step != TARE_GBENCH_BODY || thread->finished || call->over)
        return count ? count : 1;
    if (is_looping(call) && thread->count > 1 && !call->crew->anew) {
        tare_gbench_skip(thread, true,
                         "on several threads, max_iterations can't first be read inside the loop\n"
                         "  read it before the loop");
        return count;
    }
    call->crew->anew = true;
    if (!is_looping(call)) {
        count = (int64_t)tare_await_batch(call->state);
        call->over = count == 0;
    }
    return count ? count : 1;
}

/* Outside the loop nothing is timed, so there it changes nothing. */
void tare_gbench_pause(struct tare_gbench_thread *thread, bool paused)
{
    struct body_call *call = call_of(thread);

    if (!is_looping(call) || thread->skipped)
        return;
    if (call->paused == paused) {
        tare_gbench_skip(thread, true, "PauseTiming and ResumeTiming must take turns");
    } else {
        call->paused = paused;
        (paused ? tare_pause : tare_resume)(call->state);
    }
}

void tare_gbench_add_time(struct tare_gbench_thread *thread, double seconds)
{
    struct body_call *call = call_of(thread);

    if (!call->crew->the_case->family->manual_time || thread->skipped)
        return;
    call->has_time = true;
    if (is_looping(call) && seconds >= 0)
        tare_add_time(call->state, 1e9 * seconds);
    else
        tare_gbench_skip(thread, true,
                         "SetIterationTime belongs inside the loop, with a time of 0 or more");
}

void tare_gbench_label(struct tare_gbench_thread *thread, const char *label)
{
    tare_set_label(call_of(thread)->state, label);
}

void tare_gbench_count(struct tare_gbench_thread *thread, const char *name, double value, int flags)
{
    struct crew *crew = call_of(thread)->crew;

    pthread_mutex_lock(&crew->lock);
    tr_gb_add_total(&crew->totals, name, value, flags);
    pthread_mutex_unlock(&crew->lock);
}

void tare_gbench_end_call(struct tare_gbench_thread *thread, int64_t size)
{
    struct crew *crew = call_of(thread)->crew;

    pthread_mutex_lock(&crew->lock);
    crew->size += size;
    crew->iterations += thread->begun;
    pthread_mutex_unlock(&crew->lock);
}

static void meet(struct crew *crew, int threads)
{
    pthread_mutex_lock(&crew->lock);

    uint64_t meeting = crew->meetings;

    if (++crew->waiting == threads) {
        crew->waiting = 0;
        crew->meetings++;
        pthread_cond_broadcast(&crew->met);
    }
    while (crew->meetings == meeting)
        pthread_cond_wait(&crew->met, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static struct body_call run_step(tare_state *state, struct crew *crew, enum tare_gbench_step step)
{
    const struct google_case *the_case = crew->the_case;
    const struct tare_gbench_family *family = the_case->family;
    struct body_call call = {{family->name, the_case->args, the_case->arg_count,
                              (int)tare_thread_index(state),
                              .count = (int)tare_thread_count(state)},
                             state,
                             crew,
                             .step = step};

    family->run(family->owner, step, &call.thread);
    return call;
}

static void check_body(struct body_call *call)
{
    struct tare_gbench_thread *thread = &call->thread;

    if (!thread->skipped && !thread->finished)
        tare_gbench_skip(thread, true,
                         thread->begun ? "the body left its loop early\n  remove the break or "
                                         "return, or call SkipWithError before it"
                                       : "the body never entered its loop\n  loop over its state, "
                                         "or call SkipWithMessage before returning");
    if (!thread->skipped && thread->begun && thread->index == 0 && !call->has_time &&
        call->crew->the_case->family->manual_time)
        tare_gbench_skip(thread, true, "it has UseManualTime, and never calls SetIterationTime");
    if (!thread->finished)
        leave_loop(call);
}

static void report(tare_state *state, const struct crew *crew)
{
    const struct google_case *the_case = crew->the_case;

    if (tr_gb_report_totals(&crew->totals, state, (double)crew->iterations) && tr_gb_wants_rows)
        tare_set_counter(state, ITERATIONS_COUNTER, (double)crew->iterations, "", TARE_NEITHER);
    if (the_case->family->curve && crew->size &&
        !(the_case->arg_count && crew->size == the_case->args[0]))
        tare_set_counter(state, SIZE_COUNTER, (double)crew->size, "", TARE_NEITHER);
}

/* tare keeps a thread out of the body once the case is marked, so all meet before any can mark it.
 */
void tr_gb_run_body(tare_state *state)
{
    struct crew *crew = tare_data(state);
    int threads = (int)tare_thread_count(state);
    bool leads = tare_thread_index(state) == 0;
    struct body_call call = {0};

    meet(crew, threads);
    while (!call.over) {
        if (leads) {
            tr_gb_clear_totals(&crew->totals);
            crew->iterations = crew->size = 0;
            crew->unready = run_step(state, crew, TARE_GBENCH_SETUP).thread.skipped;
        }
        meet(crew, threads);
        if (crew->unready)
            return;
        call = run_step(state, crew, TARE_GBENCH_BODY);
        check_body(&call);
        meet(crew, threads);
        if (leads)
            run_step(state, crew, TARE_GBENCH_TEARDOWN);
    }
    if (leads)
        report(state, crew);
}

void *tr_gb_open_body(tare_state *state)
{
    struct crew *crew = tr_alloc(1, sizeof *crew);

    crew->the_case = tare_user(state);
    crew->anew = tr_gb_iterations_of(crew->the_case) > 0;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->met, NULL);
    tr_time_threads_apart(state);
    if (crew->the_case->family->refusal)
        tare_fail(state, "%s", crew->the_case->family->refusal);
    return crew;
}

void tr_gb_close_body(void *data)
{
    struct crew *crew = data;

    tr_gb_clear_totals(&crew->totals);
    pthread_mutex_destroy(&crew->lock);
    pthread_cond_destroy(&crew->met);
    free(crew);
}
