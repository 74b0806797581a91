/* The whole cost is that of the ordinary batches, raised by the spikes among a stretch of them. The
 * first comes from quiet batches. The second can't, as a long batch is less often quiet; but a
 * spike is set against its neighbours, which were disturbed as it was. */
#include "runner/sift.h"

#include "base/memory.h"
#include "base/number.h"
#include "results/amortise.h"
#include "stats/order.h"
#include "stats/spikes.h"

#include <math.h>

/* Bursts of a neighbour slip between the looks, and more of them the more the looks catch. So a
 * mean may pass its median by this much of the share of disturbed turns, and mean nothing. */
static const double doubt_per_disturbance = 0.5;

/* Up to this share, a process can say that it has no rare cost. It is assumed without looks. */
static const double calm_disturbance = 0.25;

static bool is_sample(const struct worker *worker, const struct batch_note *note)
{
    return note->sample && (worker->idle == 0 || note->look.quiet);
}

/* A worker that had no stretch has only its samples to look in. */
static void find_stretch(const struct batch_note *notes, size_t count, size_t *first, size_t *end)
{
    for (*first = 0; *first < count && !notes[*first].stretch;)
        ++*first;
    for (*end = *first; *end < count && notes[*end].stretch;)
        ++*end;
    *first = *first == count ? 0 : *first;
}

static double disturbance(const struct worker *worker)
{
    size_t samples = 0, quiet = 0;

    for (size_t i = 0; i < worker->note_count; i++) {
        samples += worker->notes[i].sample;
        quiet += worker->notes[i].look.quiet;
    }
    return worker->the_case->seeks_quiet ? 1 - (double)quiet / (double)samples : calm_disturbance;
}

static struct votes vote(double excess, double margin, bool can_be_level)
{
    return (struct votes){excess > margin, excess < -margin,
                          can_be_level && fabs(excess) <= margin};
}

/* `own` is with the lost time taken off. */
static double ordinary_mean(const struct worker *worker, const struct batch_note *notes,
                            const double *own, size_t count, double median)
{
    double sum = 0;
    size_t ordinary = 0;

    for (size_t i = 0; i < count; i++) {
        if (is_sample(worker, &notes[i]) && own[i] <= TR_SPIKE * median) {
            sum += own[i];
            ordinary++;
        }
    }
    return sum / (double)ordinary;
}

/* For a metric that a neighbour moves. `ordinary` and `spikes` are factors on the median. */
static void weigh_timed(const struct worker *worker, double median, double ordinary, double spikes,
                        struct sifted *sifted)
{
    double share = disturbance(worker), doubt = doubt_per_disturbance * share;
    double sure = copysign(fmax(fabs(ordinary - 1) - doubt, 0), ordinary - 1) + spikes - 1;
    bool plainly_level = fabs(ordinary * spikes - 1) < 2 * TR_TIME_MARGIN;

    sifted->whole = tr_shorten(median * ordinary * spikes);
    sifted->vote =
        vote(sure, TR_TIME_MARGIN,
             !worker->the_case->seeks_quiet || (share <= calm_disturbance && plainly_level));
}

static void find_whole(const struct worker *worker, const struct worker_metric *metric,
                       const struct batch_note *notes, size_t count, struct sifted *sifted)
{
    double median = tr_median(sifted->samples, sifted->count), total = 0, iterations = 0;
    double *own = tr_alloc(count, sizeof *own);
    bool is_count = tr_is_count(metric->name, metric->unit);
    size_t first, end;

    for (size_t i = 0; i < count; i++) {
        double lost = metric == worker->metrics ? notes[i].lost / (double)notes[i].iterations : 0;

        own[i] = fmax(metric->values[i] - lost, fmin(metric->values[i], median));
    }
    find_stretch(notes, count, &first, &end);

    struct spikes spikes = tr_find_spikes(own + first, end - first);

    for (size_t i = first + spikes.first; i < first + spikes.end; i++) {
        total += own[i] * (double)notes[i].iterations;
        iterations += (double)notes[i].iterations;
    }
    if (is_count || worker->alone || metric == &worker->manual ||
        !(median > 0 && spikes.factor > 0)) {
        sifted->whole = total / iterations;
        sifted->vote = vote(sifted->whole - median,
                            fabs(median) * (is_count ? TR_COUNT_MARGIN : TR_TIME_MARGIN), true);
    } else {
        weigh_timed(worker, median, ordinary_mean(worker, notes, own, count, median) / median,
                    spikes.factor, sifted);
    }
    sifted->period = spikes.count ? (uint64_t)(iterations / (double)spikes.count) : 0;
    free(own);
}

struct sifted tr_sift(const struct worker *worker, const struct worker_metric *metric)
{
    size_t count = metric->count < worker->note_count ? metric->count : worker->note_count;
    const struct batch_note *notes = count ? worker->notes + (worker->note_count - count) : NULL;
    struct sifted sifted = {tr_alloc(count, sizeof(double)), .whole = NAN};
    bool finite = true;

    for (size_t i = 0; i < count; i++) {
        finite &= isfinite(metric->values[i]) != 0;
        if (is_sample(worker, &notes[i]))
            sifted.samples[sifted.count++] = metric->values[i];
    }
    if (worker->reached && finite && sifted.count)
        find_whole(worker, metric, notes, count, &sifted);
    return sifted;
}

struct look tr_sift_looks(const struct worker *worker)
{
    double *speeds = tr_alloc(worker->note_count, sizeof *speeds);
    double *cycles = tr_alloc(worker->note_count, sizeof *cycles);
    size_t count = 0;

    for (size_t i = 0; i < worker->note_count; i++) {
        const struct batch_note *note = &worker->notes[i];

        if (is_sample(worker, note) && isfinite(note->look.speed + note->look.cycle)) {
            speeds[count] = note->look.speed;
            cycles[count++] = note->look.cycle;
        }
    }

    struct look look = {worker->idle > 0, tr_median(speeds, count), tr_median(cycles, count)};

    free(speeds);
    free(cycles);
    return look;
}

uint64_t tr_sift_reach(const struct worker *worker)
{
    uint64_t reach = 0;
    size_t first, end;

    find_stretch(worker->notes, worker->note_count, &first, &end);
    for (size_t i = first; worker->reached && i < end; i++)
        reach += worker->notes[i].iterations;
    return reach;
}
