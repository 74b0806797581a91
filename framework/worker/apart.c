/* Times each thread of a case by itself, as Google Benchmark does: the case's time is their mean,
 * and any of them may pause. */
#include "worker/state.h"

#include "os/clock.h"
#include "os/cpus.h"

#include <math.h>
#include <stdio.h>

/* In a shorter batch, threads that share a lock or a CPU would run one after the other, and the
 * first would seem fast. These are ns for each thread on a CPU. */
static const double shortest_batch = 2.5e6;

void tr_time_threads_apart(tare_state *state)
{
    struct job *job = state->job;
    double crowding = ceil((double)job->team.size / (double)tr_cpus_allowed());

    job->apart.on = job->team.size > 1;
    if (job->apart.on && !job->family->iterations)
        job->meter.shortest = fmax(job->meter.shortest, shortest_batch * crowding);
}

/* The second reading shows what one costs, and that much of a pause would otherwise be timed. */
void tr_apart_switch(tare_state *state, bool pausing)
{
    uint64_t now = tr_nanoseconds();

    if (pausing)
        state->stopped_at = now - (tr_nanoseconds() - now);
    else
        state->paused_ns += now - state->stopped_at;
    state->paused = pausing;
}

void tr_apart_end_span(struct job *job)
{
    double threads = (double)job->team.size, own = 0, manual = NAN;

    for (tare_state *state = job->states; state < job->states + job->team.size; state++) {
        own += (double)(state->stopped_at - job->apart.released) - (double)state->paused_ns;
        job->apart.has_paused |= state->paused_ns > 0;
        state->paused_ns = 0;
        if (!isnan(*state->manual_time))
            manual = fmax(manual, 0) + *state->manual_time;
    }
    for (size_t i = 0; i < job->team.size; i++)
        *job->states[i].manual_time = manual / threads;
    if (job->span == SPAN_WORK && job->meter.pass == 0)
        job->apart.total += fmax(own / threads, 0);
}

void tr_apart_end_batch(struct job *job)
{
    struct open_metric *metrics = job->meter.metrics;

    metrics[0].total = job->apart.total + metrics[0].overhead * (double)metrics[0].spans;
    job->apart.total = 0;
    for (size_t i = 1; job->apart.has_paused && i < job->meter.metric_count; i++)
        if (!metrics[i].about.clock)
            snprintf(metrics[i].missing, sizeof metrics[i].missing,
                     "it can't leave out the pauses of single threads");
}
