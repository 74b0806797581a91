/* Runs commands whole, one after another; or two at once, in short turns on one CPU.
 *
 * In turns both meet the same state of the machine, so the ratio of their CPU times is steady. But
 * each has the caches taken from it, so the times themselves come from runs alone. */
#include "runner/commands.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/interrupt.h"
#include "runner/check.h"
#include "stats/pairs.h"

#include <math.h>
#include <string.h>

enum { TURN_NS = 1000000 };

/* A worker repeats a short command for about this many ns, to spread the cost of its own start. */
static const double worker_time = 1e7, most_runs = 8;

enum { TURN_PAIRS_PER_RUN_ALONE = 5 };

/* Turns are given up if at least this many pairs ran alone, and all their ratios differ from that
 * in turns by over `widest_gap`, in one direction. That is a sign test: however noisy runs alone
 * are, chance does it in under 2% of comparisons. */
enum { PAIRS_AT_ODDS = 7 };
static const double widest_gap = 0.15;

void tr_note_output(const struct worker *worker)
{
    struct case_state *the_case = worker->the_case;
    TR_AUTOFREE char *digest = tr_outputs_digest(&worker->report.outputs);
    char **kept = &the_case->result->output;

    the_case->output_varies |= *kept && !tr_same(*kept, digest);
    tr_replace(kept, the_case->output_varies ? NULL : digest);
}

/* A first run may wait for files that are not in memory yet, so one that waits is tried again. */
static void try_one(struct case_state *the_case, bool paired, struct strings *writes)
{
    struct worker worker = {.the_case = the_case, .task.purpose = FOR_DIGEST};
    struct batch batch = {0};

    tr_worker_open(&worker);
    for (uint64_t i = 0; i < the_case->declared.warm_ups; i++)
        tr_worker_run(&worker, 1, false, &batch);
    if (paired && worker.report.apart && !the_case->result->gates.count)
        tr_worker_run(&worker, 1, false, &batch);
    if (tr_worker_finish(&worker)) {
        the_case->plan = (struct batch_plan){.iterations = 1, .pace = fmax(batch.elapsed, 1)};
        the_case->threaded = worker.report.threaded;
        the_case->checked = the_case->changed = true;
        tr_replace(&the_case->apart, worker.report.apart);
        tr_strings_merge(writes, &worker.report.writes);
        tr_note_input(&worker);
        tr_note_output(&worker);
    } else if (worker.status != STATUS_OK) {
        tr_case_end(the_case, worker.status, worker.reason);
    }
    tr_worker_free(&worker);
}

/* Stops both sides from taking turns, unless `reason` is NULL. Frees `reason`. */
static void keep_apart(struct case_state *const *sides, char *reason)
{
    for (size_t i = 0; i < 2; i++) {
        tr_replace(&sides[i]->apart, reason);
        tr_series_free(&sides[i]->measured.turns);
        sides[i]->changed = true;
    }
    free(reason);
}

static char *why_apart(const char *old, const char *new)
{
    return !old && !new ? NULL
                        : tr_format("%s %s",
                                    tr_same(old, new) ? "it"
                                    : new             ? "the new side"
                                                      : "the old side",
                                    new ? new : old);
}

/* Returns the reason to keep the sides apart if both write the same thing, or NULL. An unrelated
 * program may have done the writing, so it must show again in a second run of each side. */
static char *find_clash(struct case_state *const *sides, struct strings *writes)
{
    bool repeated = false;

    for (size_t i = 0; i < writes[0].count; i++) {
        const char *what = writes[0].items[i];

        if (!tr_strings_has(&writes[1], what))
            continue;
        for (size_t side = 0; side < 2 && !repeated && !tr_interrupted(); side++)
            try_one(sides[side], true, &writes[2 + side]);
        repeated = true;
        if (tr_strings_has(&writes[2], what) && tr_strings_has(&writes[3], what))
            return tr_format("both sides use %s", what);
    }
    return NULL;
}

void tr_try_commands(struct case_state *const *cases, size_t count, bool paired)
{
    struct strings writes[4] = {{0}};
    size_t tried = 0;

    for (size_t i = 0; i < count && !tr_interrupted(); i++) {
        if (!cases[i]->checked && !cases[i]->over) {
            try_one(cases[i], paired, &writes[i > 0]);
            tried++;
        }
    }
    if (paired && tried == 2) {
        char *clash = cases[0]->apart || cases[1]->apart ? NULL : find_clash(cases, writes);

        keep_apart(cases, clash ? clash : why_apart(cases[0]->apart, cases[1]->apart));
    }
    for (size_t i = 0; i < TR_COUNT(writes); i++)
        tr_strings_free(&writes[i]);
}

void tr_take_runs(struct round_state *state)
{
    const struct run_options *options = state->options;
    double longest = 0;

    for (size_t i = 0; i < state->count && !tr_interrupted(); i++) {
        tr_worker_open(&state->workers[i]);
        longest = fmax(longest, state->workers[i].the_case->plan.pace);
    }

    uint64_t runs = options->samples ? options->samples
                                     : (uint64_t)fmin(ceil(worker_time / longest), most_runs);

    for (uint64_t run = 0; run < runs && tr_can_go_on(state); run++) {
        tr_shuffle(&state->round->run->order, state->turns, state->count);
        for (size_t i = 0; i < state->count; i++)
            tr_worker_run(&state->workers[state->turns[i]],
                          options->iterations ? options->iterations : 1, true, NULL);
    }
    state->sampled = tr_can_go_on(state);
}

/* Gives the CPU time that each took. */
static void take_turns(struct worker *workers, struct round *round, double *times)
{
    struct machine *machine = workers->the_case->program->options->machine;
    bool going[] = {tr_worker_open(&workers[0]), tr_worker_open(&workers[1])};

    machine->choose(machine, false);
    machine->pin(machine, workers, 2, true);
    for (size_t at = tr_random(&round->run->order) % 2; going[0] || going[1]; at = !at) {
        struct batch batch = {0};

        if (going[at]) {
            going[at] = tr_worker_run(&workers[at], 1, false, &batch) && batch.unfinished;
            times[at] = batch.running;
        }
    }
    machine->pin(machine, NULL, 0, false);
}

/* What shows that the two got in each other's way, for the caller to free; or NULL. */
static char *sign_of_clash(const struct worker *worker)
{
    TR_AUTOFREE char *digest = tr_outputs_digest(&worker->report.outputs);
    const char *usual = worker->the_case->result->output;
    bool same = !usual || tr_same(digest, usual);

    if (worker->status == STATUS_FAILED)
        return tr_format("it failed beside the other side (%.*s)",
                         (int)strcspn(worker->reason, "\n"), worker->reason);
    return same ? NULL : tr_copy("it prints something else beside the other side");
}

/* A crash or a hang ends the case. A plain failure may be a clash, so it only ends the turns. */
static void run_in_turns(struct case_state *const *sides, struct round *round)
{
    struct worker_task task = {round->layout, .turn = TURN_NS};
    double times[2] = {0};
    struct worker workers[] = {{sides[0], .task = task}, {sides[1], .task = task}};

    take_turns(workers, round, times);

    bool finished[] = {tr_worker_finish(&workers[0]), tr_worker_finish(&workers[1])};
    char *reason = why_apart(workers[0].report.apart, workers[1].report.apart);

    for (size_t i = 0; i < 2; i++) {
        if (workers[i].status > STATUS_FAILED)
            tr_case_end(sides[i], workers[i].status, workers[i].reason);
        else if (!reason && !tr_interrupted())
            reason = sign_of_clash(&workers[i]);
        if (finished[0] && finished[1])
            tr_series_add(&sides[i]->measured.turns, &times[i], 1);
        sides[i]->changed = true;
        tr_worker_free(&workers[i]);
    }
    if (reason)
        keep_apart(sides, reason);
}

static bool can_go_on(struct case_state *const *sides)
{
    return !sides[0]->over && !sides[1]->over && !tr_interrupted();
}

/* Runs pairs alone until there are `wanted`. They count through the layouts separately from the
 * turns, so they can catch up if the turns are given up. */
static void run_alone(struct case_state *const *sides, struct round round, size_t wanted)
{
    while (can_go_on(sides) && (round.layout = sides[1]->measured.processes) < wanted)
        tr_round(sides, 2, &round);
}

/* The log of a ratio of the sides' CPU times. */
static double change_in(const struct series *before, const struct series *after, size_t pair)
{
    size_t count;

    return log(*tr_series_process(after, pair, &count) / *tr_series_process(before, pair, &count));
}

/* Whether every pair that ran alone has a ratio far above that in turns, or every one far below. */
static bool are_at_odds(struct case_state *const *sides)
{
    const struct measurements *old = &sides[0]->measured, *new = &sides[1]->measured;
    const struct metric *before = tr_result_metric(&old->all, "rusage", "cpu-time");
    const struct metric *after = tr_result_metric(&new->all, "rusage", "cpu-time");
    double in_turns = 0;
    size_t above = 0, below = 0;

    if (!before || !after || !new->turns.count || !tr_are_paired(&before->samples, &after->samples))
        return false;
    for (size_t i = 0; i < new->turns.count; i++)
        in_turns += change_in(&old->turns, &new->turns, i) / (double)new->turns.count;
    for (size_t i = 0; i < after->samples.processes; i++) {
        double gap = change_in(&before->samples, &after->samples, i) - in_turns;

        above += gap > widest_gap;
        below += gap < -widest_gap;
    }
    return above == after->samples.processes || below == after->samples.processes;
}

/* The sides may disturb each other in a way that no other check sees. So the turns are given up if
 * further pairs that run alone keep contradicting them. */
static void check_turns(struct case_state *const *sides, const struct round *round)
{
    for (size_t pairs = 2; pairs <= PAIRS_AT_ODDS && are_at_odds(sides); pairs++)
        run_alone(sides, *round, pairs);
    if (are_at_odds(sides) && can_go_on(sides))
        keep_apart(sides, tr_copy("the sides compare otherwise in turns than alone"));
}

void tr_command_round(struct case_state *const *cases, size_t count, struct round *round)
{
    tr_try_commands(cases, count, round->paired);
    if (!round->paired) {
        tr_round(cases, count, round);
        return;
    }
    if (!cases[1]->apart)
        run_alone(cases, *round, 1 + round->layout / TURN_PAIRS_PER_RUN_ALONE);
    if (!cases[1]->apart && can_go_on(cases))
        run_in_turns(cases, round);
    check_turns(cases, round);
    if (cases[1]->apart)
        run_alone(cases, *round, 1 + round->layout);
}
