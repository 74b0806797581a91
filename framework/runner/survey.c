/* Surveys a benchmark executable. */
#include "runner/program.h"

#include "base/memory.h"
#include "os/cpus.h"
#include "os/files.h"
#include "os/git.h"
#include "os/interrupt.h"
#include "registry/axis.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CALLS = 1000 }; /* of RunSpecifiedBenchmarks, which may be in a loop without end */
enum { MOST_BUILDS = 16 };  /* the compilers, and the sets of flags, that a context names */

/* Seconds for the survey: a short --timeout is meant for the cases. */
static const double least_timeout = 10, doubtful_timeout = 5;

struct survey {
    struct program *program;
    struct strings compilers, flags;
    size_t call;
    enum sequel sequel;
    char *root; /* of the copy that the program runs in, if tare built it; or NULL */
};

/* tare builds in a copy of the repository, in its cache. A source file in that copy is named
 * relative to the copy's root. The caller frees the name. */
static char *source_name(const struct survey *survey, const char *file)
{
    TR_AUTOFREE char *path = file && survey->root ? tr_path(survey->program->folder, file) : NULL;
    TR_AUTOFREE char *real = path ? realpath(path, NULL) : NULL;
    bool inside = real && tr_starts_with(real, survey->root) && real[strlen(survey->root)] == '/';

    return tr_copy(inside ? real + strlen(survey->root) + 1 : file);
}

static bool hear_case(struct survey *survey, const struct message *message)
{
    struct program *program = survey->program;
    size_t count = program->results.case_count;
    const char *name = tr_got_text(message, "name"), *flags = tr_got_text(message, "flags");

    if (!name || !tr_got_text(message, "family") || count == TR_MOST_CASES)
        return false;

    struct case_state *the_case = tr_program_add(program, name);
    struct result *result = the_case->result;

    the_case->declared.call = survey->call;
    the_case->declared.row = (size_t)tr_got_count(message, "row");
    the_case->declared.unoptimised = flags && tr_starts_with(flags, "unoptimised");
    the_case->declared.time = fmax(tr_got_number(message, "time"), 0);
    the_case->declared.iterations = tr_got_count(message, "iterations");
    the_case->declared.once = tr_got_count(message, "once");
    the_case->declared.command = the_case->runs_unknown_code = program->harness;
    the_case->declared.warm_ups = tr_got_count(message, "warmups");
    tr_strings_split(&result->gates, tr_got_text(message, "gates"), ",");
    result->family = tr_copy(tr_got_text(message, "family"));
    result->file = source_name(survey, tr_got_text(message, "file"));
    result->line = (size_t)tr_got_count(message, "line");
    result->baseline = tr_copy(tr_got_text(message, "baseline"));
    tr_strings_split(&result->tags, tr_got_text(message, "tags"), ", ");
    if (survey->compilers.count < MOST_BUILDS)
        tr_strings_add_once(&survey->compilers, tr_got_text(message, "compiler"));
    if (survey->flags.count < MOST_BUILDS)
        tr_strings_add_once(&survey->flags, flags);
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
        program->cases[count - 1].declared.fit_axis = result->arg_count;
    if (tr_got_count(message, "threads")) {
        program->cases[count - 1].declared.thread_axis = result->arg_count;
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
        last->single |= tr_got_count(message, "single") != 0;
        last->times_singles |=
            tr_got_count(message, "single") && tr_got_count(message, "kind") == TARE_TIME;
        tr_result_add_metric(&last->metrics, last->id, tr_got_text(message, "name"), NULL,
                             TARE_NEITHER, KIND_LEVEL)
            ->reason = tr_copy(tr_got_text(message, "reason"));
    } else if (tr_same(message->verb, "launcher")) {
        if (!last || !tr_got_text(message, "word"))
            return false;
        tr_strings_add(&last->launcher, tr_got_text(message, "word"));
    }
    return true;
}

/* The supervisor alone tells of the instruments. */
static bool hear_survey(struct survey *survey, struct connection *connection)
{
    struct program *program = survey->program;
    struct message message;

    while (tr_connection_hear(connection, &message)) {
        if (tr_same(message.verb, "end")) {
            survey->sequel = (enum sequel)tr_got_count(&message, "sequel");
            return true;
        }
        if (!(tr_same(message.verb, "case") ? hear_case(survey, &message)
              : tr_same(message.verb, "arg")
                  ? hear_argument(program, &message)
                  : connection != &program->supervisor || hear_instrument(program, &message)))
            return tr_connection_reject(connection);
    }
    return false;
}

/* A Google Benchmark suite's main may run several sets of cases. Each further process skips one
 * more set and lists the next, until a process reaches the end of main and exits. If main uses a
 * skipped set's results, the process must first run its cases, and so gets a longer timeout. */
static void hear_later_calls(struct survey *survey, const char *log)
{
    struct program *program = survey->program;
    struct connection connection = {0};
    size_t known = 0;

    if (!(program->rows = tr_temporary_file())) {
        program->unfinished = tr_copy("can't write a file in TMPDIR");
        return;
    }
    for (bool heard = true; heard && ++survey->call < MOST_CALLS;) {
        size_t runs = survey->sequel == SEQUEL_BY_ROWS ? program->results.case_count - known : 0;

        known = program->results.case_count;
        tr_program_connect(program, (struct worker_start){.call = survey->call, .log = log},
                           &connection);
        connection.timeout = fmax(connection.timeout, least_timeout) * (double)(1 + runs);
        tr_put(&connection.channel, "survey");
        tr_connection_ask(&connection, "after an earlier set");
        heard = hear_survey(survey, &connection);
        tr_connection_check_input(&connection);
        tr_connection_dismiss(&connection);
    }
    if (survey->call == MOST_CALLS)
        program->unfinished = tr_format("it has run %d sets of cases", MOST_CALLS);
    else if (connection.greeted || !connection.exited)
        program->unfinished = tr_copy(connection.error.text);
}

static void set_joined(json_t *context, const char *key, struct strings *values)
{
    TR_AUTOFREE char *joined = tr_strings_join(values, "; ");

    tr_context_put(context, key, tr_copy(tr_trim(joined)));
    tr_strings_free(values);
}

static void record(struct survey *survey)
{
    struct program *program = survey->program;
    struct results *results = &program->results;

    results->context = tr_machine_context();
    set_joined(results->context, "compiler", &survey->compilers);
    set_joined(results->context, "flags", &survey->flags);
    if (tr_json_text(results->context, "flags"))
        tr_json_put_text(results->context, "flags_of", "benchmark files");
    tr_json_put_number(results->context, "seed", (double)program->options->seed);
    tr_json_put_text(results->context, "scope",
                     program->options->thread_scope ? "thread" : "process");
    tr_json_put_text(results->context, "cores", tr_cpus_kind());
    tr_json_put_flag(results->context, "cold", program->options->cold);
    tr_json_put_flag(results->context, "in_process", program->options->in_process);
    for (size_t i = 0; i < program->instrument_count; i++) {
        struct instrument_info *instrument = &program->instruments[i];

        instrument->optional |= tr_same(instrument->id, program->options->spare_instrument);
        if (instrument->launcher.count && program->options->in_process)
            tr_replace(&instrument->reason,
                       "it needs processes of its own\n  leave out --in-process");
        tr_results_add_instrument(results, instrument->id, instrument->reason);
    }
    tr_program_keep(program, NULL);
}

static void put_survey(struct connection *connection, const struct run_options *options)
{
    for (size_t i = 0; i < options->instruments.count; i++) {
        tr_put(&connection->channel, "instrument");
        tr_put_text(&connection->channel, "id", options->instruments.items[i]);
    }
    tr_put(&connection->channel, "survey");
    tr_put_count(&connection->channel, "defaults", options->default_instruments);
    tr_connection_put_options(connection);
}

/* A supervisor holds all the memory that `main` allocated, so it is kept alive only if an
 * instrument may need it. */
static bool needs_supervisor(const struct program *program)
{
    for (size_t i = 0; i < program->instrument_count; i++)
        if (!program->instruments[i].reason &&
            !tr_is_among(program->instruments[i].id, TR_WORDS("wall", "rusage", "alloc", "perf")))
            return true;
    return false;
}

static bool ask(struct program *program, const char *log, struct error *error)
{
    const struct run_options *options = program->options;
    struct connection *connection = &program->supervisor;
    struct survey survey = {.program = program, .call = program->first_call};

    tr_identity_begin(program);
    if (!tr_program_connect(program, (struct worker_start){.call = survey.call, .log = log},
                            connection))
        return TR_FAIL(error, "%s", connection->error.text);
    put_survey(connection, options);
    connection->timeout = program->doubtful ? fmax(options->timeout, doubtful_timeout)
                                            : fmax(connection->timeout, least_timeout);
    tr_connection_ask(connection, "before listing its cases");

    if (program->folder)
        survey.root = tr_git(program->folder, TR_WORDS("git", "rev-parse", "--show-toplevel"));

    bool ok = hear_survey(&survey, connection);

    if (ok && survey.sequel && !program->is_self)
        hear_later_calls(&survey, log);
    free(survey.root);
    connection->log = NULL;
    tr_connection_check_input(connection);
    record(&survey);
    if (ok) {
        tr_process_spare(&connection->process);
        tr_identity_learn(program, program->harness ? 0 : connection->process.pid);
        if (!needs_supervisor(program))
            tr_connection_dismiss(connection);
        return !tr_interrupted() || TR_FAIL(error, "interrupted");
    }
    if (connection->greeted || connection->refused || tr_interrupted())
        *error = connection->error;
    else
        tr_error_set(error, "it didn't answer as a tare benchmark does: %s\n  %s",
                     connection->error.text,
                     program->doubtful || program->is_self
                         ? "link it with tare-main, or call tare_main from its main"
                         : "if its main wants arguments, give them after --, as in: -- ARGS");
    return log && tr_fail_with_log(error, log);
}

/* Logs what the program prints, since that may explain a failed survey. A program that is no
 * benchmark may print without end, so the error shows only the end of the log. */
static bool ask_with_care(struct program *program, struct error *error)
{
    TR_AUTOFREE char *log = program->is_self ? NULL : tr_temporary_file();
    bool ok = ask(program, log, error);

    if (log)
        unlink(log);
    return ok;
}

enum fault tr_program_survey(struct program *program, const char *label, struct error *error)
{
    if (ask_with_care(program, error) &&
        (program->results.case_count ||
         TR_FAIL(error,
                 "nothing registered: no BENCHMARK is linked in\n"
                 "  cases in a static archive are dropped by the linker: use meson's link_whole,\n"
                 "  a CMake OBJECT library, or -Wl,--whole-archive")))
        return NO_FAULT;
    if (label)
        tr_error_set(error, "%s: %s", label, error->text);
    return program->supervisor.refused || (label && !program->supervisor.greeted) ? USAGE_FAULT
                                                                                  : WORK_FAULT;
}
