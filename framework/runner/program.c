/* Surveys a benchmark executable. */
#include "runner/program.h"

#include "base/memory.h"
#include "os/interrupt.h"
#include "registry/axis.h"

#include <inttypes.h>
#include <math.h>

struct survey {
    struct program *program;
    struct strings compilers, flags;
};

struct launch tr_program_launch(const struct program *program, size_t layout)
{
    const struct strings *paths = program->executables;

    return (struct launch){.path = paths->count ? paths->items[layout % paths->count] : NULL,
                           .arguments = program->arguments,
                           .folder = program->folder};
}

static void note_once(struct strings *seen, const char *text)
{
    if (text && seen->count < 16 && !tr_strings_has(seen, text))
        tr_strings_add(seen, text);
}

static bool hear_case(struct survey *survey, const struct message *message)
{
    struct program *program = survey->program;
    size_t count = program->results.case_count;
    const char *name = tr_got_text(message, "name"), *flags = tr_got_text(message, "flags");

    if (!name || !tr_got_text(message, "family") || count == TR_MOST_CASES)
        return false;

    struct result *result = tr_results_add(&program->results, name);

    result->family = tr_copy(tr_got_text(message, "family"));
    result->file = tr_copy(tr_got_text(message, "file"));
    result->line = (size_t)tr_got_count(message, "line");
    result->baseline = tr_copy(tr_got_text(message, "baseline"));
    result->status = STATUS_SKIPPED;
    result->reason = tr_copy("the run ended before this case was measured");
    tr_strings_split(&result->tags, tr_got_text(message, "tags"), ", ");
    *TR_PUSH(program->cases, count) =
        (struct case_state){.program = program,
                            .row = (size_t)tr_got_count(message, "row"),
                            .fit_axis = TR_ABSENT,
                            .thread_axis = TR_ABSENT,
                            .unoptimised = flags && tr_starts_with(flags, "unoptimised")};
    note_once(&survey->compilers, tr_got_text(message, "compiler"));
    note_once(&survey->flags, flags);
    return true;
}

static bool hear_argument(struct program *program, const struct message *message)
{
    size_t count = program->results.case_count;
    const char *number = tr_got_text(message, "number");

    if (count == 0 || program->results.cases[count - 1].arg_count == TR_MOST_AXES)
        return false;

    struct result *result = &program->results.cases[count - 1];
    struct argument argument = {.name = tr_copy(tr_got_text(message, "name")),
                                .text = tr_copy(tr_got_text(message, "text")),
                                .number = number ? strtoll(number, NULL, 10) : 0};

    if (tr_got_count(message, "fit"))
        program->cases[count - 1].fit_axis = result->arg_count;
    if (tr_got_count(message, "threads")) {
        program->cases[count - 1].thread_axis = result->arg_count;
        result->threads = (size_t)argument.number;
    }
    *TR_PUSH(result->args, result->arg_count) = argument;
    return true;
}

static bool hear_instrument(struct program *program, const struct message *message)
{
    struct instrument_info *last =
        program->instrument_count ? &program->instruments[program->instrument_count - 1] : NULL;

    if (tr_same(message->verb, "instrument")) {
        if (!tr_got_text(message, "id"))
            return false;
        *TR_PUSH(program->instruments, program->instrument_count) =
            (struct instrument_info){.id = tr_copy(tr_got_text(message, "id")),
                                     .reason = tr_copy(tr_got_text(message, "reason")),
                                     .optional = tr_got_count(message, "optional")};
    } else if (tr_same(message->verb, "metric")) {
        if (!last || !tr_got_text(message, "name"))
            return false;
        tr_result_add_metric(&last->metrics, last->id, tr_got_text(message, "name"), NULL,
                             TARE_NEITHER)
            ->reason = tr_copy(tr_got_text(message, "reason"));
    } else if (tr_same(message->verb, "launcher")) {
        if (!last || !tr_got_text(message, "word"))
            return false;
        tr_strings_add(&last->launcher, tr_got_text(message, "word"));
    }
    return true;
}

static bool hear_survey(struct survey *survey)
{
    struct connection *connection = &survey->program->supervisor;
    struct message message;

    while (tr_connection_hear(connection, &message)) {
        if (tr_same(message.verb, "end"))
            return true;
        if (!(tr_same(message.verb, "case")  ? hear_case(survey, &message)
              : tr_same(message.verb, "arg") ? hear_argument(survey->program, &message)
                                             : hear_instrument(survey->program, &message)))
            return tr_connection_reject(connection);
    }
    return false;
}

static void index_cases(struct program *program)
{
    tr_index_free(&program->names);
    for (size_t i = 0; i < program->results.case_count; i++) {
        program->cases[i].result = &program->results.cases[i];
        tr_index_add(&program->names, program->results.cases[i].name, i);
    }
}

static void set_joined(context **facts, const char *key, struct strings *values)
{
    char *joined = tr_strings_join(values, "; ");

    tr_context_set_text(facts, key, tr_trim(joined));
    free(joined);
    tr_strings_free(values);
}

static void record(struct survey *survey)
{
    struct program *program = survey->program;
    struct results *results = &program->results;

    tr_context_add_machine(&results->context);
    set_joined(&results->context, "compiler", &survey->compilers);
    set_joined(&results->context, "flags", &survey->flags);
    tr_context_set_number(&results->context, "seed", (double)program->options->seed);
    if (program->options->cold)
        tr_context_set_flag(&results->context, "cold", true);
    if (program->options->in_process)
        tr_context_set_flag(&results->context, "in_process", true);
    for (size_t i = 0; i < program->instrument_count; i++) {
        struct instrument_info *instrument = &program->instruments[i];

        if (instrument->launcher.count && program->options->in_process)
            tr_replace(&instrument->reason,
                       "it needs processes of its own\n  leave out --in-process");
        *TR_PUSH(results->instruments, results->instrument_count) =
            (struct instrument_status){tr_copy(instrument->id), tr_copy(instrument->reason)};
    }
    index_cases(program);
}

bool tr_program_survey(struct program *program, struct error *error)
{
    const struct run_options *options = program->options;
    struct launch launch = tr_program_launch(program, 0);
    struct connection *connection = &program->supervisor;
    struct survey survey = {.program = program};

    if (!tr_connection_open(connection, &launch, options))
        return TR_FAIL(error, "%s", connection->error.text);
    for (size_t i = 0; i < options->instruments.count; i++) {
        tr_put(&connection->channel, "instrument");
        tr_put_text(&connection->channel, "id", options->instruments.items[i]);
    }
    tr_put(&connection->channel, "survey");
    tr_put_count(&connection->channel, "defaults", options->default_instruments);
    tr_connection_put_options(connection);
    connection->timeout =
        fmax(connection->timeout, 10); /* a short --timeout is meant for the cases */
    tr_connection_ask(connection, "before listing its cases");

    bool ok = hear_survey(&survey);

    record(&survey);
    if (ok)
        tr_process_spare(&connection->process);
    else if (connection->greeted || connection->refused || tr_interrupted())
        *error = connection->error;
    else
        tr_error_set(error,
                     "it didn't answer as a tare benchmark does: %s\n"
                     "  link it with tare-main, or call tare_main from its main",
                     connection->error.text);
    return ok;
}

void tr_program_keep(struct program *program, const bool *kept)
{
    struct results *results = &program->results;
    size_t count = 0;

    for (size_t i = 0; i < results->case_count; i++) {
        if (kept[i]) {
            program->cases[count] = program->cases[i];
            results->cases[count++] = results->cases[i];
        } else {
            tr_result_free(&results->cases[i]);
        }
    }
    results->case_count = count;
    index_cases(program);
}

struct case_state *tr_program_find(const struct program *program, const char *name)
{
    size_t position = name ? tr_index_find(&program->names, name) : TR_ABSENT;

    return position == TR_ABSENT ? NULL : &program->cases[position];
}

void tr_program_free(struct program *program)
{
    tr_connection_dismiss(&program->supervisor);
    for (size_t i = 0; i < program->instrument_count; i++) {
        free(program->instruments[i].id);
        free(program->instruments[i].reason);
        tr_result_free(&program->instruments[i].metrics);
        tr_strings_free(&program->instruments[i].launcher);
    }
    free(program->instruments);
    free(program->cases);
    tr_index_free(&program->names);
    tr_results_free(&program->results);
}

void tr_case_end(struct case_state *the_case, enum status status, const char *reason)
{
    the_case->over = the_case->changed = true;
    the_case->measured = 0;
    the_case->result->status = status;
    tr_replace(&the_case->result->reason, reason && *reason ? reason : "no reason was given");
    tr_replace(&the_case->result->output, NULL);
    tr_result_clear_metrics(the_case->result);
    tr_series_free(&the_case->result->probe);
}

char *tr_case_pattern(const struct case_state *the_case, size_t axis, size_t other_axis)
{
    const struct result *result = the_case->result;
    struct text pattern = {0};

    tr_text_add(&pattern, result->family);
    for (size_t i = 0; i < result->arg_count; i++) {
        const struct argument *argument = &result->args[i];

        tr_text_addf(&pattern, "/%s%s", argument->name ? argument->name : "",
                     argument->name ? "=" : "");
        if (i == axis || i == other_axis)
            tr_text_add(&pattern, "*");
        else if (argument->text)
            tr_text_add(&pattern, argument->text);
        else
            tr_text_addf(&pattern, "%" PRId64, argument->number);
    }
    return tr_text_take(&pattern);
}
