/* The pass that counts each instruction's executions, from Callgrind's own files.
 *
 * The worker has Callgrind write a file after each span. Under another name than it expects, it
 * leaves them be. */
#include "profile/profile.h"

#include "base/memory.h"
#include "builtin.h"
#include "os/files.h"
#include "os/input.h"
#include "results/amortise.h"
#include "runner/budget.h"
#include "runner/count.h"
#include "runner/worker.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

static const double target_count = 1e6;
enum { MOST_SPANS = 32, LONGEST_DUMP = 256 << 20 };

/* A cost is "ADDRESS COUNT". The one after a "calls=" line is the whole of that call. */
static void add_costs(char *dump, double factor, struct samples *samples)
{
    size_t file = TR_ABSENT;
    bool inclusive = false;

    for (char *line, *count; (line = strsep(&dump, "\n"));) {
        if (tr_starts_with(line, "ob="))
            file = tr_samples_file(samples, line[3] == '/' ? line + 3 : NULL);
        if (tr_starts_with(line, "0x") && !inclusive) {
            uint64_t address = strtoull(line, &count, 16);

            *TR_PUSH(samples->hits, samples->count) =
                (struct hit){file, address, factor * (double)strtoull(count, NULL, 10)};
        }
        inclusive = tr_starts_with(line, "calls=");
    }
}

/* Takes the files that have been written since last time, and gives the text of the last. */
static size_t take_dumps(const char *folder, struct samples *samples, struct text *last)
{
    TR_AUTO(strings) names = {0};
    size_t count = 0;
    struct error error;

    tr_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *path = tr_path(folder, names.items[i]);
        TR_AUTO(text) text = {0};

        if (tr_starts_with(names.items[i], "profile.") &&
            tr_read_bytes(path, LONGEST_DUMP, &text, &error)) {
            if (samples)
                add_costs(text.data, 1, samples);
            if (last) {
                tr_text_free(last);
                tr_text_add(last, text.data);
            }
            unlink(path);
            count++;
        }
    }
    return count;
}

/* The same first batches as in counting, so that the case is in the same state. The spans before
 * the first are empty, and show what to take off. */
static bool count_batch(struct worker *worker, const char *dumps, uint64_t *iterations,
                        bool is_given)
{
    bool is_command = worker->the_case->declared.command;
    TR_AUTO(text) empty = {0};
    struct batch batch = {0};

    tr_worker_open(worker);
    take_dumps(dumps, NULL, is_command ? NULL : &empty);
    if (!is_command && !tr_runs_once(worker->the_case) && tr_worker_run(worker, 2, false, &batch))
        tr_worker_run(worker, 1, false, NULL);
    take_dumps(dumps, NULL, NULL);
    if (!is_given && batch.spans > 1 && *iterations > MOST_SPANS)
        *iterations = MOST_SPANS;
    tr_worker_run(worker, *iterations, false, &batch);
    *iterations = batch.iterations;

    size_t spans = take_dumps(dumps, &worker->report.samples, NULL);

    add_costs(empty.data, -(double)spans, &worker->report.samples);
    return tr_worker_finish(worker) && spans > 0;
}

static void count_side(struct case_state *the_case, const char *label, uint64_t iterations,
                       struct profile *profile)
{
    const struct instrument_info *found = tr_counting_instrument(the_case->program, "callgrind");
    struct instrument_info instrument = {.id = found->id};
    struct worker worker = {.the_case = the_case, .task.alone = &instrument};
    const char *dumps = "";

    for (const char *const *word = TR_WORDS_OF(found->launcher); *word; word++) {
        tr_strings_add(&instrument.launcher, *word);
        if (tr_starts_with(*word, TR_CALLGRIND_FOLDER "="))
            dumps = strchr(*word, '=') + 1;
    }
    tr_strings_addf(&instrument.launcher,
                    "--callgrind-out-file=%%q{" TR_CALLGRIND_FOLDER "}/profile%s",
                    the_case->declared.command ? ".%p" : "");
    tr_strings_add_all(&instrument.launcher,
                       TR_WORDS("--cache-sim=no", "--branch-sim=no", "--dump-instr=yes",
                                "--dump-line=no", "--compress-strings=no", "--compress-pos=no"));
    if (count_batch(&worker, dumps, &iterations, tr_case_iterations(the_case)))
        tr_profile_add(profile, &worker.report.samples, (double)iterations, NAN, 0);
    else
        tr_profile_remark(profile, &worker, label);
    take_dumps(dumps, NULL, NULL);
    tr_worker_free(&worker);
    tr_strings_free(&instrument.launcher);
}

/* A whole cost that differs shows only in a long run. */
void tr_profile_instructions(struct case_state *const *cases, size_t count,
                             const char *const *labels, struct profile *profiles)
{
    for (size_t i = 0; i < count; i++) {
        const struct metric *metric =
            tr_result_measured(cases[i]->result, "callgrind.instructions");

        if (!metric)
            continue;

        double enough = exp2(ceil(log2(fmax(target_count / fmax(tr_metric_cost(metric), 1), 1))));
        uint64_t given = cases[i]->declared.command ? 1 : tr_case_iterations(cases[i]);

        count_side(cases[i], labels[i],
                   isfinite(metric->amortised)
                       ? tr_counted_long_run(metric->summary.median,
                                             tr_budget_of(cases, count, count > 1).long_run)
                   : given ? given
                           : (uint64_t)enough,
                   &profiles[i]);
    }
}
