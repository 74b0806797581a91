/* Runs cases under a launcher. No clock decides anything here, so that counts repeat exactly. */
#include "runner/count.h"

#include "runner/record.h"
#include "support/interrupt.h"
#include "support/memory.h"

#include <math.h>

/* A batch counts to about this, so that entering and leaving the loop is lost in it. */
static const double target_count = 1e6;

/* Each span is a costly reading. Two processes show whether counts repeat; if not, more follow. */
enum { MOST_SPANS = 32, SAMPLES = 3, FEWEST_PROCESSES = 2, MOST_PROCESSES = 6 };

static bool is_counting(const struct offer *offer)
{
    return offer->launcher.count && !offer->reason;
}

bool tr_has_counting(const struct program *program)
{
    for (size_t i = 0; i < program->offer_count; i++)
        if (is_counting(&program->offers[i]))
            return true;
    return false;
}

/* The wall clock is column 0 of every worker. */
static double first_count(const struct sitting *sitting)
{
    const struct column *column = sitting->metric_count > 1 ? &sitting->columns[1] : NULL;

    return column && column->count ? column->values[0] : NAN;
}

/* Returns the first count, or NaN. Every process runs the same batches, so all see the same state.
 */
static double count_once(struct subject *subject, const struct offer *offer, uint64_t *iterations)
{
    const struct run_options *options = subject->program->options;
    struct sitting sitting = {.subject = subject, .alone = offer};
    struct batch batch = {0};

    tr_sitting_open(&sitting);
    tr_sitting_run(&sitting, 2, false, &batch);
    tr_sitting_run(&sitting, 1, true, NULL);

    /* Without a count there is nothing to size a batch by, so it stays at one iteration. */
    double one = isnan(first_count(&sitting)) ? INFINITY : fmax(first_count(&sitting), 1);
    uint64_t samples = options->samples ? options->samples : one > 100 * target_count ? 1 : SAMPLES;

    if (*iterations == 0) {
        double enough = fmin(target_count / one, batch.spans > 1 ? MOST_SPANS : INFINITY);

        *iterations = (uint64_t)exp2(ceil(log2(fmax(enough, 1))));
    }
    if (*iterations > 1)
        tr_sitting_forget(&sitting);
    for (uint64_t i = *iterations == 1; i < samples; i++)
        tr_sitting_run(&sitting, *iterations, true, NULL);

    double count = tr_sitting_finish(&sitting) ? first_count(&sitting) : NAN;

    tr_record(&sitting);
    tr_sitting_free(&sitting);
    return count;
}

static const struct offer *offer_named(const struct program *program, const char *id)
{
    for (size_t i = 0; i < program->offer_count; i++)
        if (tr_same(program->offers[i].id, id) && is_counting(&program->offers[i]))
            return &program->offers[i];
    return NULL;
}

static void count_with(struct subject *const *subjects, size_t count, const char *id)
{
    const struct run_options *options = subjects[0]->program->options;
    double *firsts = tr_alloc(count, sizeof *firsts);
    uint64_t iterations = options->iterations;
    size_t wanted = FEWEST_PROCESSES;
    bool ok = true;

    for (size_t done = 0; ok && done < wanted && (!options->processes || done < options->processes);
         done++) {
        for (size_t i = 0; ok && i < count; i++) {
            const struct offer *offer = offer_named(subjects[i]->program, id);
            double first =
                offer && !tr_interrupted() ? count_once(subjects[i], offer, &iterations) : NAN;

            ok = !isnan(first);
            if (done == 0)
                firsts[i] = first;
            else if (fabs(first - firsts[i]) > 1e-5 * first)
                wanted = MOST_PROCESSES;
        }
    }
    free(firsts);
}

void tr_count(struct subject *const *subjects, size_t count)
{
    const struct program *program = subjects[0]->program;

    for (size_t i = 0; i < count; i++)
        if (subjects[i]->over || subjects[i]->processes == 0)
            return;
    for (size_t i = 0; i < program->offer_count; i++)
        if (is_counting(&program->offers[i]))
            count_with(subjects, count, program->offers[i].id);
}
