/* The inside of TARE_LOOP: waits for the runner's batches, and measures them as spans.
 *
 * A batch is one span, unless fresh inputs, cold caches or pauses cut it into several. Before the
 * first batch come empty spans, which take the same path and so show what that path costs. */
#include "worker/state.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/sampler.h"

#include <math.h>

/* What the leader announces, besides a number of iterations. */
#define LOOP_ENDS UINT64_C(0)
#define EMPTY_SPAN UINT64_MAX

/* Fresh inputs should still be in the second-level cache when their turn comes. */
enum { INPUT_BYTES = 256 << 10, MOST_INPUTS = 4096 };

typedef void preparer(tare_state *state, void *in, size_t size);

static void count_samples(const struct job *job, enum counted counted)
{
    if (job->sampler)
        tr_sampler_count(counted);
}

static void start_meter(struct job *job)
{
    tr_waits_check(&job->waits);
    tr_met_subnormals();
    count_samples(job, COUNT_ALL);
    tr_meter_start(&job->meter);
}

/* A wait that is longer than the span lay outside it, and pass 0 alone is timed. */
static void stop_meter(struct job *job)
{
    const struct open_metric *wall = &job->meter.metrics[0];
    double before = wall->total;

    if (job->apart.on)
        tr_apart_end_span(job);
    tr_meter_stop(&job->meter);
    count_samples(job, COUNT_NONE);
    job->met_subnormals |= tr_met_subnormals();

    double waited = tr_waits_check(&job->waits);

    job->span == SPAN_WORK ? tr_meter_add_span(&job->meter) : tr_meter_add_empty_span(&job->meter);
    job->lost += waited < wall->total - before ? waited : 0;
}

static bool runs_singly(const struct job *job)
{
    return job->meter.single || job->batch.relearns;
}

static void end_single_iteration(struct job *job)
{
    const struct open_metric *wall = &job->meter.metrics[0];
    double before = job->timed;

    job->timed = wall->total - wall->overhead * (double)wall->spans - job->lost;
    if (!job->batch.relearns)
        tr_meter_end_iteration(&job->meter, job->timed - before);
    else if (!tr_relearning_end(&job->relearning, job->timed - before))
        job->batch_left = 0;
}

/* Decides what comes next, with spans of at most `longest` iterations. */
static uint64_t plan(struct job *job, uint64_t longest)
{
    struct meter *meter = &job->meter;

    if (job->mark)
        return LOOP_ENDS;
    if (job->empty_spans < TR_EMPTY_SPANS * (meter->last_pass + 1)) {
        if (job->empty_spans % TR_EMPTY_SPANS == 0)
            tr_meter_set_pass(meter, job->empty_spans / TR_EMPTY_SPANS);
        job->empty_spans++;
        return EMPTY_SPAN;
    }
    if (job->batch_left == 0 && job->batch.relearns) {
        tr_relearning_put(&job->relearning, job->channel);
        return LOOP_ENDS;
    }
    if (job->batch_left == 0) {
        size_t pass = job->ready && meter->pass < meter->last_pass ? meter->pass + 1 : 0;

        if (pass == 0) {
            job->ready ? tr_put_batch(job) : tr_put_ready(job);
            job->batch = tr_await_request(job);
            if (job->sampler && job->batch.iterations)
                tr_sampler_begin();
        }
        job->batch_left = job->batch.iterations;
        tr_meter_set_pass(meter, pass);
    }

    longest = job->cold || runs_singly(job) ? 1 : longest;

    uint64_t size = job->batch_left < longest ? job->batch_left : longest;

    job->batch_left -= size;
    return size;
}

/* A span that is not read. */
static void touch_meter(struct job *job)
{
    tr_meter_start(&job->meter);
    tr_meter_stop(&job->meter);
}

static uint64_t end_span(tare_state *state, uint64_t longest)
{
    struct job *job = state->job;

    if (job->apart.on)
        state->stopped_at = tr_nanoseconds();
    if (state->index > 0)
        return tr_team_arrive(&job->team);
    if (job->sampler && job->team.size > 1)
        tr_sampler_count(COUNT_OTHER_THREADS);
    tr_team_await_arrivals(&job->team, job->span == SPAN_NONE);
    if (state->paused)
        tare_fail(state,
                  "an iteration ended while paused\n  follow each tare_pause with tare_resume");
    else if (job->span != SPAN_NONE)
        stop_meter(job);
    if (job->span == SPAN_WORK && runs_singly(job))
        end_single_iteration(job);

    uint64_t next = plan(job, longest);

    job->span = next == LOOP_ENDS ? SPAN_NONE : next == EMPTY_SPAN ? SPAN_EMPTY : SPAN_WORK;
    /* A single iteration begins before its input is prepared. */
    if (job->meter.single && job->span == SPAN_WORK && state->inputs)
        touch_meter(job);
    tr_team_announce(&job->team, next);
    return next;
}

static void begin_span(tare_state *state)
{
    struct job *job = state->job;

    state->stage = IN_LOOP;
    if (state->index > 0) {
        tr_team_line_up(&job->team);
        return;
    }
    tr_team_await_line_up(&job->team);
    start_meter(job);
    if (job->apart.on)
        job->apart.released = tr_nanoseconds();
    tr_team_release(&job->team);
}

static void prepare_inputs(tare_state *state, size_t count, preparer *prepare)
{
    if (count > state->input_capacity)
        tr_state_escape(state, "TARE_LOOP_FRESH needs the same size on every thread");
    state->inputs[state->input_count] = state->first_unused_input;
    state->first_unused_input = state->inputs[count];
    state->inputs[count] = NULL;
    state->input_count = count;
    for (size_t i = 0; i < count; i++)
        (prepare ? prepare : tare_fill)(state, state->inputs[i], state->input_size);
}

/* The instruments' own code and data are fetched back, so that their cost is the warm one. */
static void make_cold(tare_state *state)
{
    tr_buffers_evict(&state->job->buffers);
    if (state->index == 0) {
        tr_meter_evict(&state->job->meter);
        touch_meter(state->job);
    }
}

/* Ends a span, and gives the size of the next that has work in it, or 0. */
static uint64_t await_span(tare_state *state, uint64_t longest)
{
    uint64_t size;

    if (state->stage == IN_SETUP || state->stage == PREPARING || state->stage == AFTER_LOOP)
        tr_state_escape(state, "a case has exactly one loop, in its body");
    while ((size = end_span(state, longest)) == EMPTY_SPAN)
        begin_span(state);
    state->stage = size == LOOP_ENDS ? AFTER_LOOP : PREPARING;
    state->iterations += size;
    if (size == LOOP_ENDS && !state->job->mark)
        tr_outputs_capture(state);
    return size;
}

static void begin_work(tare_state *state)
{
    if (state->job->cold && !state->job->checking)
        make_cold(state);
    if (state->index == 0 && state->job->batch.relearns)
        tr_relearning_begin(&state->job->relearning);
    begin_span(state);
}

uint64_t tare_next_batch(tare_state *state)
{
    uint64_t size = state->awaited ? state->awaited : await_span(state, EMPTY_SPAN - 1);

    state->awaited = 0;
    if (size)
        begin_work(state);
    return size;
}

uint64_t tare_await_batch(tare_state *state)
{
    if (state->index == 0)
        state->job->has_untimed_work = state->job->has_awaited = true;
    if (!state->awaited)
        state->awaited = await_span(state, EMPTY_SPAN - 1);
    return state->awaited ? state->awaited + state->job->batch.more : 0;
}

void tare_add_iterations(tare_state *state, uint64_t count)
{
    if (state->stage != IN_LOOP)
        tare_fail(state, "tare_add_iterations belongs inside the loop");
    state->iterations += count;
    state->added_iterations += count;
}

static void place_inputs(tare_state *state, size_t size)
{
    struct job *job = state->job;
    size_t alignment = size < 64 ? 16 : 64,
           stride = (size / alignment + !size + !!(size % alignment)) * alignment;
    size_t capacity =
        job->checking || stride < size || stride > INPUT_BYTES ? 1 : INPUT_BYTES / stride;

    capacity = capacity > MOST_INPUTS ? MOST_INPUTS : capacity;

    char *arena = tr_buffers_add(&job->buffers, (capacity - 1) * stride + size, alignment, 0);

    if (!arena)
        tr_state_escape(state, "TARE_LOOP_FRESH: no memory for %zu bytes", size);
    state->inputs = tr_alloc(capacity + 1, sizeof(void *));
    for (size_t i = 0; i < capacity; i++)
        state->inputs[i] = arena + i * stride;
    state->input_size = size;
    state->input_capacity = state->input_count = capacity;
    if (state->index == 0)
        job->has_untimed_work = true;
}

void *const *tare_next_inputs(tare_state *state, size_t size, preparer *prepare)
{
    if (!state->inputs)
        place_inputs(state, size);
    if (size != state->input_size)
        tr_state_escape(state, "the size given to TARE_LOOP_FRESH changed during the loop");

    uint64_t count = await_span(state, state->input_capacity);

    if (count == 0)
        return NULL;
    prepare_inputs(state, (size_t)count, prepare);
    begin_work(state);
    return state->inputs;
}

void tr_loop_leave(tare_state *state)
{
    if (!state->job->mark && state->stage == BEFORE_LOOP)
        tare_fail(state, "the body never entered its loop\n  put the work in TARE_LOOP(state) { }, "
                         "or call tare_skip before returning");
    else if (!state->job->mark && state->stage != AFTER_LOOP)
        tare_fail(state, "the body left its loop early\n  remove the break or return, or call "
                         "tare_fail or tare_skip before it");
    while (state->stage != AFTER_LOOP) {
        if (state->stage == PREPARING)
            begin_span(state);
        await_span(state, EMPTY_SPAN - 1);
    }
    free(state->inputs);
}

/* Whether the instruments are to be stopped or started. */
static bool switches_meter(tare_state *state, bool pausing)
{
    const char *call = pausing ? "tare_pause" : "tare_resume";

    if (state->job->team.size > 1 && !state->job->apart.on)
        tare_fail(state, "%s would stop the clock for every thread\n  use TARE_LOOP_FRESH", call);
    else if (state->stage != IN_LOOP)
        tare_fail(state, "%s was called outside the loop, where nothing is timed", call);
    else if (state->paused == pausing)
        tare_fail(state, "%s was called while %s", call, pausing ? "already paused" : "not paused");
    else if (state->job->apart.on)
        tr_apart_switch(state, pausing);
    else
        return true;
    return false;
}

void tare_pause(tare_state *state)
{
    if (!switches_meter(state, true))
        return;
    stop_meter(state->job);
    state->paused = state->job->has_paused = true;
}

void tare_resume(tare_state *state)
{
    if (!switches_meter(state, false))
        return;
    state->paused = false;
    start_meter(state->job);
}

void tare_add_time(tare_state *state, double nanoseconds)
{
    if (state->stage != IN_LOOP || !(nanoseconds >= 0 && isfinite(nanoseconds)))
        tare_fail(state, "tare_add_time belongs inside the loop, with a time of 0 or more");
    else
        *state->manual_time = nanoseconds + fmax(*state->manual_time, 0);
}

uint64_t tare_iterations(tare_state *state)
{
    return state->iterations;
}
