/* The runner's side of a case's exchange with its worker. */
#include "runner/sitting.h"

#include "support/clock.h"
#include "support/memory.h"

#include <math.h>

enum { MOST_COLUMNS = 4096 };

static bool lost(struct sitting *sitting)
{
    sitting->live = false;
    sitting->status = sitting->link.status;
    tr_replace(&sitting->reason, sitting->link.error.text);
    return false;
}

void tr_sitting_fail(struct sitting *sitting, const char *reason)
{
    tr_link_close(&sitting->link);
    sitting->live = false;
    sitting->status = STATUS_FAILED;
    tr_replace(&sitting->reason, reason);
}

static struct column *add_column(struct sitting *sitting, const char *instrument,
                                 const struct message *message)
{
    uint64_t better = tr_got_count(message, "better");

    if (!instrument || !tr_got_text(message, "name") || sitting->column_count == MOST_COLUMNS)
        return NULL;

    struct column *column = TR_PUSH(sitting->columns, sitting->column_count);

    column->instrument = tr_copy(instrument);
    column->name = tr_copy(tr_got_text(message, "name"));
    column->unit = tr_copy(tr_got_text(message, "unit") ? tr_got_text(message, "unit") : "");
    column->reason = tr_copy(tr_got_text(message, "reason"));
    column->better = better <= TARE_HIGHER ? (enum tare_better)better : TARE_NEITHER;
    return column;
}

static bool hear_value(struct sitting *sitting, const struct message *message, bool keep)
{
    uint64_t index = tr_got_count(message, "metric");
    double value = tr_got_number(message, "value");

    if (index >= sitting->metric_count)
        return false;

    struct column *column = &sitting->columns[index];

    if (tr_got_text(message, "reason"))
        tr_replace(&column->reason, tr_got_text(message, "reason"));
    if (keep) {
        *TR_PUSH(column->values, column->count) = value;
        column->time_enabled += (double)tr_got_count(message, "enabled");
        column->time_running += (double)tr_got_count(message, "running");
    }
    return true;
}

static bool hear_claim(struct sitting *sitting, const struct message *message)
{
    struct column *column = add_column(sitting, "user", message);

    if (!column)
        return false;
    column->is_rate = tr_same(message->verb, "rate");
    *TR_PUSH(column->values, column->count) = tr_got_number(message, "value");
    if (isnan(column->values[0]))
        tr_replace(&column->reason, "the case set it to a value that is not finite");
    return true;
}

/* An instrument that worked in the supervisor and not here: each of its metrics gets the reason. */
static bool hear_unavailable(struct sitting *sitting, const struct message *message)
{
    const char *id = tr_got_text(message, "instrument"), *reason = tr_got_text(message, "reason");

    if (!id || !reason || sitting->unavailable.count >= MOST_COLUMNS)
        return false;
    tr_strings_add(&sitting->unavailable, id);
    tr_strings_add(&sitting->unavailable, reason);
    return true;
}

/* False if the line is malformed. A verb from a later release is passed over. */
static bool hear_detail(struct sitting *sitting, const struct message *message, bool keep)
{
    const char *verb = message->verb;

    if (tr_same(verb, "value"))
        return hear_value(sitting, message, keep);
    if (tr_same(verb, "metric"))
        return !sitting->live && add_column(sitting, tr_got_text(message, "instrument"), message);
    if (tr_same(verb, "unavailable"))
        return hear_unavailable(sitting, message);
    if (tr_same(verb, "rate") || tr_same(verb, "counter"))
        return hear_claim(sitting, message);
    if (tr_same(verb, "output") || tr_same(verb, "data"))
        return tr_outputs_hear(&sitting->outputs, message);
    if (tr_same(verb, "bytes"))
        sitting->bytes = tr_got_number(message, "value");
    if (tr_same(verb, "items"))
        sitting->items = tr_got_number(message, "value");
    return !tr_same(verb, "ready") && !tr_same(verb, "batch") && !tr_same(verb, "hello");
}

static void hear_done(struct sitting *sitting, const struct message *message, bool expected)
{
    const char *status = tr_got_text(message, "status");

    sitting->live = false;
    sitting->checkable = tr_got_count(message, "checkable");
    sitting->status = tr_same(status, "ok")        ? STATUS_OK
                      : tr_same(status, "skipped") ? STATUS_SKIPPED
                                                   : STATUS_FAILED;
    tr_replace(&sitting->reason, tr_got_text(message, "reason"));
    if (sitting->status == STATUS_OK && !expected) {
        tr_link_reject(&sitting->link);
        lost(sitting);
    } else if (tr_link_close(&sitting->link)) {
        sitting->finished = sitting->status == STATUS_OK;
    } else if (sitting->status == STATUS_OK) {
        lost(sitting);
    }
}

/* Takes in lines up to the one wanted. False if the worker ended first. */
static bool await(struct sitting *sitting, const char *verb, bool keep, struct message *message)
{
    while (tr_link_hear(&sitting->link, message)) {
        if (tr_same(message->verb, "done")) {
            hear_done(sitting, message, tr_same(verb, "done"));
            return false;
        }
        if (tr_same(message->verb, verb))
            return true;
        if (!hear_detail(sitting, message, keep))
            tr_link_reject(&sitting->link);
    }
    return lost(sitting);
}

static void put_open(struct sitting *sitting)
{
    const struct program *program = sitting->subject->program;
    struct channel *channel = &sitting->link.channel;

    for (size_t i = 0; sitting->purpose == FOR_TIMING && i < program->offer_count; i++) {
        const struct offer *offer = &program->offers[i];

        if (sitting->alone ? offer == sitting->alone : !offer->reason && !offer->launcher.count) {
            tr_put(channel, "instrument");
            tr_put_text(channel, "id", offer->id);
        }
    }
    tr_put(channel, "open");
    tr_put_text(channel, "case", sitting->subject->result->name);
    tr_put_count(channel, "row", sitting->subject->row);
    tr_put_count(channel, "seed", program->options->seed);
    tr_put_count(channel, "check", sitting->purpose != FOR_TIMING);
    tr_put_count(channel, "data", sitting->purpose == FOR_OUTPUT);
    tr_put_count(channel, "cold", program->options->cold);
    tr_put_count(channel, "pin", program->options->pinned);
    tr_link_put_options(&sitting->link);
}

bool tr_sitting_open(struct sitting *sitting)
{
    const struct program *program = sitting->subject->program;
    struct launch launch = tr_program_launch(program, sitting->layout);
    struct message message;

    launch.launcher = sitting->alone ? &sitting->alone->launcher : NULL;
    if (!tr_link_open(&sitting->link, &launch, program->options))
        return lost(sitting);
    put_open(sitting);
    tr_link_ask(&sitting->link, "before its loop");
    if (!await(sitting, "ready", false, &message))
        return false;
    sitting->metric_count = sitting->column_count;
    sitting->overhead = fmax(tr_got_number(&message, "overhead"), 0);
    sitting->setup = 1e-9 * fmax(tr_got_number(&message, "setup"), 0);
    sitting->tick = fmax(tr_got_number(&message, "tick"), 0);
    sitting->live = sitting->metric_count > 0 || tr_link_reject(&sitting->link) || lost(sitting);
    return sitting->live;
}

bool tr_sitting_run(struct sitting *sitting, uint64_t iterations, bool keep, struct batch *batch)
{
    struct message message;
    double start = tr_seconds();

    if (!sitting->live)
        return false;
    tr_put(&sitting->link.channel, "run");
    tr_put_count(&sitting->link.channel, "n", iterations);
    tr_link_ask(&sitting->link, "in its loop");
    if (!await(sitting, "batch", keep, &message))
        return false;
    if (keep && tr_got_text(&message, "manual"))
        *TR_PUSH(sitting->manual.values, sitting->manual.count) = tr_got_number(&message, "manual");
    sitting->threaded |= tr_got_count(&message, "threaded") != 0;
    if (batch)
        *batch = (struct batch){.elapsed = fmax(tr_got_number(&message, "elapsed"), 0),
                                .real = tr_seconds() - start,
                                .spans = tr_got_count(&message, "spans"),
                                .untimed = tr_got_count(&message, "untimed"),
                                .paused = tr_got_count(&message, "paused")};
    return true;
}

void tr_sitting_forget(struct sitting *sitting)
{
    for (size_t i = 0; i < sitting->metric_count; i++) {
        sitting->columns[i].count = 0;
        sitting->columns[i].time_enabled = sitting->columns[i].time_running = 0;
    }
    sitting->manual.count = 0;
}

bool tr_sitting_finish(struct sitting *sitting)
{
    struct message message;

    if (sitting->live) {
        tr_put(&sitting->link.channel, "finish");
        tr_link_ask(&sitting->link, "after its loop");
        await(sitting, "done", false, &message);
    }
    return sitting->finished;
}

void tr_sitting_free(struct sitting *sitting)
{
    if (sitting->link.options)
        tr_link_abandon(&sitting->link);
    for (size_t i = 0; i < sitting->column_count; i++) {
        free(sitting->columns[i].instrument);
        free(sitting->columns[i].name);
        free(sitting->columns[i].unit);
        free(sitting->columns[i].reason);
        free(sitting->columns[i].values);
    }
    free(sitting->columns);
    free(sitting->manual.values);
    free(sitting->reason);
    tr_strings_free(&sitting->unavailable);
    tr_outputs_free(&sitting->outputs);
}
