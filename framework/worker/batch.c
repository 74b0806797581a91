/* What a worker tells its runner before, between and after batches, and what it is asked. */
#include "worker/state.h"

#include "base/memory.h"
#include "os/clock.h"
#include "os/features.h"
#include "os/pages.h"
#include "os/tasks.h"
#include "worker/probes.h"
#include "worker/samples.h"

#include <math.h>
#include <sys/resource.h>
#include <sys/wait.h>

/* The thread's time is read last, so it is the larger unless other threads have run. */
struct usage_so_far tr_usage_so_far(void)
{
    struct rusage children = {0};
    double process = tr_cpu_seconds(), thread = tr_seconds_on(CLOCK_THREAD_CPUTIME_ID);

    getrusage(RUSAGE_CHILDREN, &children);
    return (struct usage_so_far){process, thread, children.ru_minflt};
}

/* A wrapper script's children, which ended before the case began, don't count. */
static bool has_children(const struct job *job, struct usage_so_far usage)
{
    siginfo_t child;

    return usage.children > job->at_start.children ||
           waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* A case for which any other thread or process has worked must not be pinned. */
static void put_helpers(struct job *job, struct usage_so_far usage)
{
    struct loads loads = tr_code_loads();
    bool children = has_children(job, usage);

    tr_put_count(job->channel, "threaded",
                 job->team.size > 1 || usage.process > usage.thread || children);
    tr_put_count(job->channel, "unknown", children || loads.unloaded > 0);
    tr_put_count(job->channel, "loaded",
                 loads.loaded - loads.unloaded > job->loads.loaded - job->loads.unloaded);
    job->loads = loads;
}

long tr_sleeps_so_far(void)
{
    struct rusage usage = {0};

    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
}

/* Whether the set-up is slow enough to gain from running beside another, and could not disturb it.
 * One that has asked a server or a child for anything has slept until the answer came. */
static bool may_overlap(const struct job *job, double seconds)
{
    const double slow = 0.02;

    return seconds > slow && tr_sleeps_so_far() == job->sleeps_at_start &&
           tr_kept_to_itself(job->channel->sent);
}

void tr_put_ready(struct job *job)
{
    struct usage_so_far usage = tr_usage_so_far();
    TR_AUTOFREE char *features = job->tells_features ? tr_features_beyond(NULL) : NULL;

    tr_meter_put_instruments(&job->meter, job->channel);
    tr_put(job->channel, "ready");
    tr_put_number(job->channel, "overhead", job->meter.metrics[0].overhead);
    tr_put_number(job->channel, "tick", tr_meter_tick(&job->meter));
    tr_put_number(job->channel, "shortest", job->meter.shortest);
    tr_put_number(job->channel, "setup", round(1e9 * (usage.process - job->at_start.process)));
    tr_put_count(job->channel, "overlaps", may_overlap(job, usage.process - job->at_start.process));
    tr_put_count(job->channel, "passes", job->meter.last_pass ? job->meter.last_pass + 1 : 0);
    tr_put_text(job->channel, "features", features);
    job->loads = tr_code_loads();
    job->thread_seconds = usage.thread;
    job->ready = true;
}

/* What a thread did in one pass of the batch, on average. */
static uint64_t take_iterations(struct job *job)
{
    double added = 0, shares = (double)(job->team.size * (job->meter.last_pass + 1));

    for (size_t i = 0; i < job->team.size; i++) {
        added += (double)job->states[i].added_iterations;
        job->states[i].added_iterations = 0;
    }
    return job->batch.iterations + (uint64_t)round(added / shares);
}

static void withhold_singles(struct job *job, bool in_blocks)
{
    static const char blocks[] = "its iterations run in blocks, and not one by one";

    if (job->team.size > 1)
        tr_meter_withhold(&job->meter, TARE_TIME, "its iterations run on several threads");
    if (in_blocks) {
        tr_meter_withhold(&job->meter, TARE_TIME, blocks);
        tr_meter_withhold(&job->meter, TARE_LEVEL, blocks);
    }
}

void tr_put_batch(struct job *job)
{
    struct probes probes = tr_take_probes(job->batch.probes);
    struct usage_so_far usage = tr_usage_so_far();
    double elapsed = job->meter.metrics[0].total;
    uint64_t spans = job->meter.metrics[0].spans, iterations = take_iterations(job);
    struct sample_batch sampled = job->sampler ? tr_sampler_end() : (struct sample_batch){0};

    if (sampled.count)
        tr_samples_put(job->channel, &sampled);
    if (job->apart.on)
        tr_apart_end_batch(job);
    if (job->meter.single)
        withhold_singles(job, iterations > job->batch.iterations);
    tr_meter_put_values(&job->meter, iterations, job->channel);
    tr_put(job->channel, "batch");
    tr_put_number(job->channel, "elapsed", elapsed);
    tr_put_count(job->channel, "lost", (uint64_t)job->lost);
    tr_put_count(job->channel, "running",
                 (uint64_t)fmax(1e9 * (usage.thread - job->thread_seconds), 0));
    tr_put_count(job->channel, "added", iterations - job->batch.iterations);
    tr_put_count(job->channel, "spans", spans);
    tr_put_count(job->channel, "untimed", job->has_untimed_work || job->has_paused);
    tr_put_count(job->channel, "paused", job->has_paused);
    tr_put_count(job->channel, "awaited", job->has_awaited);
    tr_put_count(job->channel, "partial", sampled.partial);
    tr_put_count(job->channel, "subnormal", job->met_subnormals);
    put_helpers(job, usage);
    tr_put_probes(job->channel, probes);
    job->thread_seconds = usage.thread;
    job->lost = job->timed = 0;
    job->met_subnormals = false;
}

/* Whether other threads go on working after the loop. A pool that only spins mostly stops sooner.
 */
static void put_if_busy(struct job *job)
{
    const struct timespec grace = {.tv_nsec = 20000000}, watch = {.tv_nsec = 10000000};

    nanosleep(&grace, NULL);

    double before = tr_cpu_seconds();

    nanosleep(&watch, NULL);
    if (tr_cpu_seconds() - before > 1e-10 * (double)watch.tv_nsec)
        tr_put(job->channel, "busy");
}

struct batch_request tr_await_request(struct job *job)
{
    struct message message;
    enum take taken = TAKE_NOTHING_YET;
    bool open = tr_channel_flush(job->channel);

    while (open && (taken = tr_channel_take(job->channel, &message)) == TAKE_NOTHING_YET)
        open = tr_channel_fill(job->channel);
    if (taken == TAKE_MESSAGE && tr_same(message.verb, "run"))
        return (struct batch_request){tr_got_count(&message, "n"), tr_got_count(&message, "more"),
                                      .probes = tr_got_count(&message, "probes")};
    if (taken == TAKE_MESSAGE && tr_got_count(&message, "watch"))
        put_if_busy(job);
    if (taken == TAKE_MESSAGE && tr_got_count(&message, "pages")) {
        tr_put(job->channel, "unwritten");
        tr_put_count(job->channel, "bytes", tr_unwritten_bytes());
    }
    if (taken == TAKE_MESSAGE && tr_got_count(&message, "relearn") && !job->has_untimed_work &&
        !job->has_paused)
        return (struct batch_request){(uint64_t)TR_TRIALS * TR_TRIAL_LENGTH, .relearns = true};
    return (struct batch_request){0};
}
