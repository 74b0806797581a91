/* Works out a case's budget from the flags and from its own options. */
#include "runner/budget.h"

#include <math.h>

/* Seconds for each side. The long run gets half of `default_time`, which is as long as Google
 * Benchmark runs a case. */
static const double default_time = 1, quick_time = 0.1;
/* A command's runs are slower than a function's, so a pair of commands gets more time. */
static const double command_factor = 1.25;

static const double patience_share = 0.2;

/* A long run shows nothing new unless it is longer than a short process's few batches. */
enum { FEWEST_BATCHES = 3 };

struct budget tr_budget_of(struct case_state *const *cases, size_t count, bool paired)
{
    const struct run_options *options = NULL;
    double own = 0, batch = 0, sides = paired ? 2 : 1, usual = default_time;
    bool all_whole = true;

    for (size_t i = 0; i < count; i++) {
        if (!cases[i])
            continue;
        options = cases[i]->program->options;
        usual = default_time * (paired && cases[i]->declared.command ? command_factor : 1);
        own = fmax(own, cases[i]->declared.time);
        batch = fmax(batch, tr_batch_seconds(cases[i]));
        all_whole &= tr_runs_once(cases[i]) || cases[i]->declared.command;
    }
    if (!options)
        return (struct budget){0};

    /* A case's own time is meant for a plain run, so in a comparison it can only add. */
    bool owned = !options->quick && own > (paired ? sides * default_time : 0);
    double all = options->time > 0 ? options->time
                 : owned           ? own
                                   : sides * (options->quick ? quick_time : usual);
    double half =
        options->quick || all_whole || FEWEST_BATCHES * batch * sides > all / 2 ? 0 : all / 2;
    double patience = options->quick ? 0 : patience_share * all;

    return (struct budget){all, all - half, half / sides,
                           options->patience.given ? options->patience.seconds : patience,
                           .given = options->time > 0 || (owned && !paired)};
}
