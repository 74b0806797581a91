/* Opening a device is slow. So until a case is known to use one, only its first process and its
 * long runs open them. */
#include "runner/devices.h"

#include "base/memory.h"
#include "builtin.h"

#include <string.h>

bool tr_may_use_device(const struct worker *worker)
{
    const struct case_state *the_case = worker->the_case;

    return !the_case->declared.command && !tr_same(getenv(TR_DEVICES_VARIABLE), "0") &&
           (the_case->uses_device ||
            (!worker->task.alone && (worker->task.long_run || !the_case->measured.processes)));
}

void tr_note_device(struct case_state *the_case, const char *instrument)
{
    the_case->uses_device = the_case->runs_unknown_code = true;
    tr_strings_add_once(&the_case->program->devices, instrument);
}

bool tr_is_device(const struct case_state *the_case, const struct metric *metric)
{
    return tr_strings_has(&the_case->program->devices, metric->instrument);
}

static bool is_all_zero(const struct series *series)
{
    for (size_t i = 0; i < series->count; i++)
        if (series->values[i] != 0)
            return false;
    return true;
}

bool tr_is_of_idle_device(const struct case_state *the_case, const struct metric *metric)
{
    const struct result *all = &the_case->measured.all;

    for (const struct metric *time = all->metrics; time < all->metrics + all->metric_count; time++)
        if (time->clock && tr_same(time->instrument, metric->instrument))
            return tr_is_device(the_case, time) && time->samples.count &&
                   is_all_zero(&time->samples) && is_all_zero(&time->wholes);
    return false;
}

void tr_gate_on_devices(struct case_state *the_case)
{
    const struct result *all = &the_case->measured.all;
    const struct metric *own = tr_result_time(the_case->result);
    struct strings *gates = &the_case->result->gates;

    if (!the_case->uses_device ||
        (own && own != the_case->result->metrics && !tr_is_device(the_case, own)))
        return;
    tr_strings_free(gates);
    for (const struct metric *time = all->metrics; time < all->metrics + all->metric_count; time++)
        if (time->clock && tr_is_device(the_case, time) && !tr_is_of_idle_device(the_case, time))
            tr_strings_addf(gates, "%s.%s", time->instrument, time->name);
    if (gates->count)
        tr_strings_add(gates, "wall.time");
}

/* Cases may use different devices, so a new text is appended to the one that is known. */
void tr_note_fact(struct program *program, const char *instrument, const char *text)
{
    const char *known = tr_json_text(program->results.context, instrument);

    if (text && !(known && strstr(known, text)))
        tr_context_put(program->results.context, instrument,
                       known ? tr_format("%s; %s", known, text) : tr_copy(text));
}

/* A failure here is ignored, since it only makes workers start more slowly. */
void tr_hold_devices(struct program *program)
{
    struct connection *holder = &program->holder;
    struct message message;

    if (program->held == program->devices.count || program->options->in_process)
        return;
    program->held = program->devices.count;
    tr_connection_dismiss(holder);
    if (!tr_program_connect(program,
                            (struct worker_start){.call = program->first_call, .log = "/dev/null"},
                            holder))
        return;
    for (size_t i = 0; i < program->held; i++) {
        tr_put(&holder->channel, "instrument");
        tr_put_text(&holder->channel, "id", program->devices.items[i]);
    }
    tr_put(&holder->channel, "survey");
    tr_connection_ask(holder, "before listing its cases");
    while (tr_connection_hear(holder, &message) && !tr_same(message.verb, "end"))
        continue;
    tr_connection_check_input(holder);
}
