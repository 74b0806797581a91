/* Copies processes from what was measured to the result. */
#include "runner/gather.h"

#include "base/memory.h"
#include "base/number.h"
#include "results/amortise.h"

#include <math.h>

enum { ENOUGH_QUIET = 3 }; /* to do without the other processes */

static bool was_quiet(const struct case_state *the_case, size_t process)
{
    return tr_same_idle(the_case->notes[process].idle,
                        the_case->program->options->machine->quiet.idle);
}

size_t tr_quiet_processes(const struct case_state *the_case)
{
    size_t count = 0;

    for (size_t i = 0; i < the_case->processes; i++)
        count += was_quiet(the_case, i);
    return count;
}

bool tr_has_looked(const struct case_state *the_case)
{
    const struct metric *time = tr_result_metric(&the_case->measured, "wall", "time");
    size_t cast = time ? tr_votes_cast(time->votes) : 0;

    return cast >= TR_ENOUGH_VOTES || (cast > 0 && cast == the_case->processes);
}

static void copy_series(const struct case_state *the_case, const struct series *from,
                        struct series *to, bool only_quiet)
{
    for (size_t i = 0, count; i < from->processes; i++) {
        const double *values = tr_series_process(from, i, &count);

        if (!only_quiet || was_quiet(the_case, i))
            tr_series_add(to, values, count);
    }
}

/* A metric with processes of its own, or with gaps, can't be matched to the notes. */
static void copy_metric(const struct case_state *the_case, const struct metric *from)
{
    struct result *result = the_case->result;
    struct metric *to =
        tr_result_add_metric(result, from->instrument, from->name, from->unit, from->better);
    bool only_quiet = result->quiet && from->samples.processes == the_case->processes;

    copy_series(the_case, &from->samples, &to->samples, only_quiet);
    copy_series(the_case, &from->wholes, &to->wholes, only_quiet);
    to->reason = tr_copy(from->reason);
    to->period = from->period;
    to->votes = from->votes;
    to->time_enabled = from->time_enabled;
    to->time_running = from->time_running;
    tr_metric_summarise(to);
}

static void add_cycles(const struct case_state *the_case, const struct metric *time)
{
    struct metric *cycles =
        tr_result_add_metric(the_case->result, "wall", "cycles", "count", TARE_LOWER);
    double *medians = tr_series_medians(&time->samples);

    for (size_t i = 0; the_case->result->quiet && i < the_case->processes; i++) {
        double cycle = was_quiet(the_case, i) ? the_case->notes[i].cycle : NAN;
        double usual = tr_shorten(medians[i] / cycle);
        double whole = i < time->wholes.count ? tr_shorten(time->wholes.values[i] / cycle) : NAN;

        tr_series_add(&cycles->samples, &usual, 1);
        tr_series_add(&cycles->wholes, &whole, 1);
    }
    if (!cycles->samples.count)
        cycles->reason = tr_copy("the core was not quiet for long enough\n  raise --patience");
    cycles->estimated = true;
    cycles->period = time->period;
    cycles->votes = time->votes;
    tr_metric_summarise(cycles);
    free(medians);
}

void tr_gather(struct case_state *the_case)
{
    struct result *result = the_case->result;
    const struct result *measured = &the_case->measured;
    const struct metric *time = tr_result_metric(measured, "wall", "time");
    bool timed = time && time->samples.processes == the_case->processes;
    size_t quiet = tr_quiet_processes(the_case);

    tr_result_clear_metrics(result);
    tr_series_free(&result->probe);
    result->quiet =
        timed && quiet > 0 &&
        (quiet == the_case->processes || (quiet >= ENOUGH_QUIET && !the_case->keeps_all));
    result->idle = result->quiet ? tr_shorten(the_case->program->options->machine->quiet.idle) : 0;
    result->reach = tr_has_looked(the_case) ? measured->reach : 0;
    for (size_t i = 0; i < measured->metric_count; i++)
        copy_metric(the_case, &measured->metrics[i]);
    copy_series(the_case, &measured->probe, &result->probe,
                result->quiet && measured->probe.processes == the_case->processes);
    if (timed && (result->quiet || the_case->seeks_quiet))
        add_cycles(the_case, time);
}
