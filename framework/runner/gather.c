/* Keeps the samples of the least disturbed bursts, and the median and the state of every burst.
 *
 * The choice goes by the probes alone. Unlike a minimum, it keeps the program's own slow moments.
 */
#include "runner/gather.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "runner/devices.h"
#include "stats/order.h"

#include <math.h>

/* One process in CHOSEN_OF is chosen, and that share of its batches, down to these minimums. */
enum { CHOSEN_OF = 10, FEWEST_PROCESSES = 10, FEWEST_SAMPLES = 8 };

/* With ENOUGH_QUIET quiet processes, the result uses only quiet ones. With PLENTY_QUIET, the case
 * gets no further time to wait for more. */
enum { ENOUGH_QUIET = 3, PLENTY_QUIET = 6 };

enum { BURST_DIGITS = 5, STATE_DIGITS = 4 };

/* A results file's `probe` is the ns that this many iterations of the wide loop take. */
static const double probe_turns = 8000;

static const struct quiet *quiet_of(const struct case_state *the_case)
{
    return &the_case->program->options->machine->quiet;
}

static size_t quiet_processes(const struct case_state *the_case)
{
    const struct measurements *measured = &the_case->measured;
    size_t count = 0, next = 0;

    for (size_t i = 0; i < measured->burst_count; i++) {
        const struct burst *burst = &measured->bursts[i];

        if (burst->process >= next && tr_is_quiet(quiet_of(the_case), burst->state)) {
            count++;
            next = burst->process + 1;
        }
    }
    return count;
}

bool tr_lacks_quiet(const struct case_state *the_case)
{
    size_t quiet = quiet_processes(the_case);

    return tr_follows_probes(the_case) && quiet < PLENTY_QUIET &&
           quiet < the_case->measured.processes;
}

struct ranked_burst {
    double rank;
    size_t index;
};

static int by_rank(const void *first, const void *second)
{
    const struct ranked_burst *a = first, *b = second;

    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->index > b->index) - (a->index < b->index);
}

/* Where the probes say nothing, the choice is spread over the run. */
static struct ranked_burst *rank_bursts(const struct measurements *measured, bool probed)
{
    struct ranked_burst *ranked = tr_alloc(measured->burst_count, sizeof *ranked);

    for (size_t i = 0; i < measured->burst_count; i++)
        ranked[i] = (struct ranked_burst){
            probed ? tr_disturbance(measured->bursts[i].state) : tr_scatter(i), i};
    qsort(ranked, measured->burst_count, sizeof *ranked, by_rank);
    return ranked;
}

/* Which bursts give the samples. The caller frees the array. */
static bool *choose(const struct case_state *the_case, bool probed)
{
    const struct measurements *measured = &the_case->measured;
    TR_AUTOFREE struct ranked_burst *ranked = rank_bursts(measured, probed);
    bool *chosen = tr_alloc(measured->burst_count, sizeof *chosen);
    TR_AUTOFREE size_t *samples = tr_alloc(measured->processes, sizeof *samples);
    size_t room = the_case->program->options->processes || the_case->declared.command
                      ? measured->processes
                      : (size_t)fmax(FEWEST_PROCESSES, (double)measured->processes / CHOSEN_OF);
    double enough =
        fmax(FEWEST_SAMPLES, (double)measured->batches / (double)measured->processes / CHOSEN_OF);

    for (size_t i = 0; i < measured->burst_count; i++) {
        const struct burst *burst = &measured->bursts[ranked[i].index];
        size_t *own = &samples[burst->process];

        if ((*own ? (double)*own < enough : room > 0) &&
            (!the_case->result->quiet || tr_is_quiet(quiet_of(the_case), burst->state))) {
            room -= *own == 0;
            *own += burst->count;
            chosen[ranked[i].index] = true;
        }
    }
    return chosen;
}

/* Gathers values burst by burst, and adds them to a series process by process. */
struct collector {
    struct series *series;
    double *values;
    size_t count;
};

static void collect(struct collector *collector, double value)
{
    *TR_PUSH(collector->values, collector->count) = value;
}

static bool ends_process(const struct measurements *measured, size_t burst)
{
    return burst + 1 == measured->burst_count ||
           measured->bursts[burst + 1].process != measured->bursts[burst].process;
}

/* With `as_median`, only the median of the process's values is added. */
static void end_process(struct collector *collector, bool as_median)
{
    double median = tr_shorten(tr_median(collector->values, collector->count));

    tr_series_add(collector->series, as_median ? &median : collector->values,
                  as_median ? 1 : collector->count);
    free(collector->values);
    *collector = (struct collector){.series = collector->series};
}

/* A quiet result leaves out the batches of a burst that were not quiet themselves, unless none
 * would be left, or --samples fixed their number. */
static bool is_sample(const struct case_state *the_case, const struct burst *burst, size_t batch)
{
    const double *ratios = the_case->measured.ratios + burst->first;
    bool any = false;

    for (size_t i = 0;
         the_case->result->quiet && !the_case->program->options->samples && i < burst->count; i++)
        any |= tr_same_idle(ratios[i], the_case->result->idle);
    return !any || tr_same_idle(ratios[batch], the_case->result->idle);
}

/* A metric has a value for each batch, or one for each process. */
static void copy_bursts(const struct case_state *the_case, const bool *chosen,
                        const struct series *from, struct metric *to)
{
    const struct measurements *measured = &the_case->measured;
    struct collector samples = {.series = &to->samples}, bursts = {.series = &to->bursts};
    bool by_batch = from->count == measured->batches;

    for (size_t i = 0; i < measured->burst_count; i++) {
        const struct burst *burst = &measured->bursts[i];
        const double *values = from->values + (by_batch ? burst->first : burst->process);
        size_t count = by_batch ? burst->count : 1;
        double median = tr_median(values, count);

        if (by_batch || !bursts.count)
            collect(&bursts, tr_is_noisy(to->kind) && median > 0
                                 ? tr_to_digits(median, BURST_DIGITS)
                                 : median);
        for (size_t j = 0; chosen[i] && j < count; j++)
            if (by_batch ? is_sample(the_case, burst, j) : !samples.count)
                collect(&samples, values[j]);
        if (ends_process(measured, i)) {
            end_process(&samples, false);
            end_process(&bursts, false);
        }
    }
}

/* Each part gets its median over the processes that named any. One that lacks it counts as 0. */
static void copy_parts(const struct metric *from, struct metric *to)
{
    size_t count = from->parted;
    const char *name;
    json_t *list;

    json_object_foreach(from->parts, name, list) {
        TR_AUTOFREE double *values = tr_alloc(count, sizeof *values);

        for (size_t i = 0; i < count; i++)
            values[i] = json_number_value(json_array_get(list, i));
        to->parts = to->parts ? to->parts : json_object();
        tr_json_put_number(to->parts, name,
                           tr_shorten(tr_median(values, count) *
                                      (to->kind == KIND_LEVEL ? 1 : to->summary.median)));
    }
}

/* No probe runs among single iterations. So the least disturbed third of the batches is chosen by
 * the instrument's first metric, a median time, which the slow tail doesn't affect. */
static void copy_singles(const struct result *all, const struct metric *from, struct metric *to)
{
    const struct metric *first = all->metrics;
    size_t count = from->samples.count, kept = (size_t)fmax((double)count / 3, FEWEST_SAMPLES);

    while (!first->single || !tr_same(first->instrument, from->instrument))
        first++;
    /* If only some batches could resolve the metric, they are the slow ones and would bias it. */
    if (from->reason)
        return;

    bool ranked = first->kind == KIND_TIME && first->samples.count == count && kept < count;
    TR_AUTOFREE double *sorted = ranked ? tr_sorted(first->samples.values, count) : NULL;
    struct collector samples = {.series = &to->samples};

    for (size_t process = 0, at = 0, size; process < from->samples.processes; process++) {
        tr_series_process(&from->samples, process, &size);
        for (size_t end = at + size; at < end; at++)
            if (!ranked || first->samples.values[at] <= sorted[kept - 1])
                collect(&samples, from->samples.values[at]);
        end_process(&samples, false);
    }
}

/* An interrupt adds time to one side's turn alone, which shows in the ratio of short turns. Long
 * batches and commands may have no long run, so none of their slow turns may be passed over. The
 * answer must be the same on both sides, as the length of a burst is. */
static bool has_short_turns(const struct case_state *the_case)
{
    const struct measurements *measured = &the_case->measured;

    return !the_case->declared.command && measured->burst_count && measured->bursts->count > 1;
}

/* A metric that was measured in separate processes, or that lacks some values, doesn't line up with
 * the bursts. All its samples are kept. */
static void copy_metric(const struct case_state *the_case, const bool *chosen,
                        const struct metric *from)
{
    const struct measurements *measured = &the_case->measured;
    const struct series *all = &from->samples;
    struct metric *to = tr_result_add_metric(the_case->result, from->instrument, from->name,
                                             from->unit, from->better, from->kind);

    if (from->single) {
        copy_singles(&measured->all, from, to);
    } else if (all->processes == measured->processes &&
               (all->count == measured->batches || all->count == all->processes)) {
        copy_bursts(the_case, chosen, all, to);
    } else {
        tr_series_copy(all, &to->samples);
        tr_series_copy(all, &to->bursts);
    }
    if (to->samples.count)
        tr_series_copy(from == measured->all.metrics && measured->turns.count ? &measured->turns
                                                                              : all,
                       &to->turns);
    if (to->kind == KIND_TIME && !from->single && has_short_turns(the_case))
        tr_series_best_of_two(&to->turns);
    to->reason = to->samples.count ? NULL : tr_copy(from->reason);
    to->below = to->reason && from->below > 0
                    ? tr_shorten(fmax(from->below, tr_median(all->values, all->count)))
                    : 0;
    to->single = from->single;
    to->time_enabled = from->time_enabled;
    to->time_running = from->time_running;
    to->summary = tr_summarise(&to->samples);
    to->clock = from->clock && !(to->summary.median == 0 && tr_is_device(the_case, from));
    if (to->summary.median != 0 || to->kind == KIND_LEVEL)
        copy_parts(from, to);
    tr_find_whole_cost(the_case, to);
}

static void add_probes(const struct case_state *the_case, const bool *chosen, bool probed)
{
    const struct measurements *measured = &the_case->measured;
    struct collector probe = {.series = &the_case->result->probe},
                     states = {.series = &the_case->result->states};

    for (size_t i = 0; i < measured->burst_count; i++) {
        const double *state = measured->bursts[i].state;

        if (chosen[i] && state[STATE_WIDE] > 0)
            collect(&probe, round(probe_turns * state[STATE_WIDE] * state[STATE_MULTIPLY]));
        for (size_t j = 0; probed && j < TR_STATE_SIZE; j++)
            collect(&states, tr_to_digits(state[j], STATE_DIGITS));
        if (ends_process(measured, i)) {
            end_process(&probe, true);
            end_process(&states, false);
        }
    }
}

/* `time` is a copy, as adding a metric moves the array. */
static void add_cycles(const struct case_state *the_case, const bool *chosen, struct metric time)
{
    const struct measurements *measured = &the_case->measured;
    struct metric *cycles = tr_result_add_metric(the_case->result, time.instrument, "cycles",
                                                 "count", TARE_LOWER, KIND_NOISY_COUNT);
    struct collector samples = {.series = &cycles->samples}, bursts = {.series = &cycles->bursts};

    cycles->estimated = true;
    if (!the_case->result->quiet) {
        cycles->reason = tr_copy("the core was not quiet for long enough\n  raise --patience");
        return;
    }
    for (size_t i = 0; i < measured->burst_count; i++) {
        double count = tr_to_digits(time.bursts.values[i] * quiet_of(the_case)->latency /
                                        measured->bursts[i].state[STATE_MULTIPLY],
                                    BURST_DIGITS);

        collect(&bursts, count);
        if (chosen[i])
            collect(&samples, count);
        if (ends_process(measured, i)) {
            end_process(&samples, true);
            end_process(&bursts, false);
        }
    }
    tr_series_copy(&cycles->bursts, &cycles->turns);
    cycles->summary = tr_summarise(&cycles->samples);
    for (size_t i = 0; i < time.wholes.count; i++)
        tr_series_add(&cycles->wholes,
                      &(double){tr_shorten(time.wholes.values[i] * cycles->summary.median /
                                           time.summary.median)},
                      1);
    cycles->amortised = tr_shorten(time.amortised * cycles->summary.median / time.summary.median);
}

void tr_gather(struct case_state *the_case)
{
    struct result *result = the_case->result;
    const struct measurements *measured = &the_case->measured;
    bool probed = tr_follows_probes(the_case);
    size_t quiet = probed ? quiet_processes(the_case) : 0;

    tr_result_clear_metrics(result);
    result->quiet =
        quiet > 0 && (quiet == measured->processes ||
                      (quiet >= ENOUGH_QUIET && !the_case->program->options->processes));
    result->idle = result->quiet ? tr_shorten(quiet_of(the_case)->idle) : 0;
    result->long_run = measured->long_run_count ? measured->long_runs->iterations : 0;

    TR_AUTOFREE bool *chosen = choose(the_case, probed);

    add_probes(the_case, chosen, probed);
    for (size_t i = 0; i < measured->all.metric_count; i++)
        if (!tr_is_of_idle_device(the_case, &measured->all.metrics[i]))
            copy_metric(the_case, chosen, &measured->all.metrics[i]);
    tr_gate_on_devices(the_case);
    if (result->metric_count && tr_has_states(result, result->metrics))
        add_cycles(the_case, chosen, result->metrics[0]);
}
