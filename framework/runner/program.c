/* The cases and the instruments of a benchmark executable. */
#include "runner/program.h"

#include "base/memory.h"
#include "builtin.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "os/luck.h"
#include "os/stamp.h"

#include <inttypes.h>
#include <unistd.h>

static const char not_yet[] = "the run ended before this case was measured";

struct case_state *tr_program_add(struct program *program, const char *name)
{
    size_t count = program->results.case_count;
    struct result *result = tr_results_add(&program->results, name);
    struct case_state *the_case = TR_PUSH(program->cases, count);

    result->status = STATUS_SKIPPED;
    result->reason = tr_copy(not_yet);
    *the_case = (struct case_state){.program = program,
                                    .result = result,
                                    .declared = {.fit_axis = TR_ABSENT, .thread_axis = TR_ABSENT}};
    return the_case;
}

void tr_program_prepare(const struct program *program, size_t layout)
{
    const struct linker *linker = &program->linker;
    size_t count = program->executables->count, at = count ? layout % count : 0;
    struct error error;

    if (!linker->link || program->identity.executables[at])
        return;
    if (linker->link(linker->owner, at, &error))
        program->identity.executables[at] = tr_stamp(program->executables->items[at]).digest;
    else if (!tr_interrupted())
        tr_abandon_run("%s", error.text);
}

bool tr_program_connect(const struct program *program, struct worker_start start,
                        struct connection *connection)
{
    const struct instrument_info *launcher = start.launcher;
    size_t layout = start.layout, call = start.call;
    const struct strings *paths = program->executables;
    const char *path = paths->count ? paths->items[layout % paths->count] : NULL;
    TR_AUTO(strings) words = {0}, settings = {0};
    struct worker_input input = {-1, false};

    path = launcher && program->linker.as_built ? program->linker.as_built : path;
    tr_program_prepare(program, layout);
    tr_strings_add(&settings, TR_WORKER_VARIABLE "=3");
    if (start.devices)
        tr_strings_add(&settings, TR_DEVICES_VARIABLE "=1");
    tr_strings_add(&settings, TR_CALL_VARIABLE);
    if (call)
        tr_strings_addf(&settings, TR_CALL_VARIABLE "=%zu", call);
    if (call && program->rows)
        tr_strings_addf(&settings, TR_ROWS_VARIABLE "=%s", program->rows);
    tr_strings_add_all(&words, program->harness ? TR_WORDS_OF(*program->harness) : NULL);
    tr_strings_add_all(&words, path && launcher ? TR_WORDS_OF(launcher->launcher) : NULL);
    tr_strings_add_all(&words, TR_WORDS(path));
    if (path && !program->harness) {
        tr_strings_add_all(&words, TR_WORDS_OF(*program->arguments));
        input = tr_open_worker_input(program->is_self && connection == &program->supervisor);
    }
    if (path && program->library_path) {
        TR_AUTOFREE char *beside = tr_parent(path);

        tr_strings_addf(&settings, "LD_LIBRARY_PATH=%s:%s", beside, program->library_path);
    }

    TR_AUTOFREE char *luck =
        program->linker.link ? tr_luck_setting(program->linker.seed, layout, paths->count) : NULL;

    if (luck) {
        tr_strings_add(&settings, luck);
        tr_fix_addresses(true);
    }

    struct command command = {TR_WORDS_OF(words), program->folder, TR_WORDS_OF(settings),
                              start.log};
    bool ok = tr_connection_open(connection, &command, input, launcher, program->options);

    if (ok && program->harness)
        tr_connection_trust(connection);
    if (luck)
        tr_fix_addresses(false);
    return ok;
}

void tr_program_keep(struct program *program, const bool *kept)
{
    struct results *results = &program->results;
    size_t count = 0;

    for (size_t i = 0; i < results->case_count; i++) {
        if (!kept || kept[i]) {
            program->cases[count] = program->cases[i];
            results->cases[count++] = results->cases[i];
        } else {
            tr_result_free(&results->cases[i]);
            free(program->cases[i].long_name);
        }
    }
    results->case_count = count;
    tr_index_free(&program->names);
    for (size_t i = 0; i < count; i++) {
        program->cases[i].result = &results->cases[i];
        tr_index_add(&program->names, results->cases[i].name, i);
    }
}

struct case_state *tr_program_find(const struct program *program, const char *name)
{
    size_t position = name ? tr_index_find(&program->names, name) : TR_ABSENT;

    return position == TR_ABSENT ? NULL : &program->cases[position];
}

void tr_case_drop_long_runs(struct case_state *the_case, size_t kept)
{
    struct measurements *measured = &the_case->measured;

    while (measured->long_run_count > kept)
        free(measured->long_runs[--measured->long_run_count].segments);
    for (size_t i = 0; i < measured->all.metric_count; i++)
        tr_series_cut(&measured->all.metrics[i].wholes, kept);
    the_case->changed = true;
}

static void free_measurements(struct case_state *the_case)
{
    struct measurements *measured = &the_case->measured;

    tr_case_drop_long_runs(the_case, 0);
    tr_result_free(&measured->all);
    tr_series_free(&measured->turns);
    free(measured->ratios);
    free(measured->bursts);
    free(measured->long_runs);
    *measured = (struct measurements){0};
}

void tr_program_take_results(struct program *program, struct results *all)
{
    tr_connection_dismiss(&program->holder);
    tr_connection_dismiss(&program->supervisor);
    tr_strings_free(&program->devices);
    for (size_t i = 0; i < program->instrument_count; i++) {
        free(program->instruments[i].id);
        free(program->instruments[i].reason);
        tr_result_free(&program->instruments[i].metrics);
        tr_strings_free(&program->instruments[i].launcher);
    }
    for (size_t i = 0; i < program->results.case_count; i++) {
        free_measurements(&program->cases[i]);
        free(program->cases[i].clash);
        free(program->cases[i].apart);
        free(program->cases[i].long_name);
    }
    free(program->instruments);
    free(program->cases);
    free(program->library_path);
    tr_identity_free(&program->identity);
    tr_index_free(&program->names);
    free(program->unfinished);
    if (program->rows)
        unlink(program->rows);
    free(program->rows);
    tr_results_append(all, &program->results);
}

void tr_program_free(struct program *program)
{
    TR_AUTO(results) unwanted = {0};

    tr_program_take_results(program, &unwanted);
}

bool tr_forgives(struct case_state *the_case, enum status status)
{
    enum { SPARE_TRIES = 3 };
    bool again = the_case->forgiven && (status == STATUS_FAILED || status == STATUS_CRASHED) &&
                 the_case->losses < SPARE_TRIES + the_case->measured.processes && !tr_interrupted();

    the_case->losses += again;
    return again;
}

void tr_case_end(struct case_state *the_case, enum status status, const char *reason)
{
    the_case->over = the_case->changed = true;
    free_measurements(the_case);
    the_case->result->status = status;
    tr_replace(&the_case->result->reason, reason && *reason ? reason : "no reason was given");
    tr_replace(&the_case->result->output, NULL);
    tr_replace(&the_case->result->input, NULL);
    the_case->result->bytes = the_case->result->items = 0;
    tr_result_clear_metrics(the_case->result);
}

void tr_case_restart(struct case_state *the_case)
{
    char *output = tr_copy(the_case->result->output), *input = tr_copy(the_case->result->input);

    tr_case_end(the_case, STATUS_SKIPPED, not_yet);
    the_case->result->output = output;
    the_case->result->input = input;
    the_case->over = false;
    the_case->losses = 0;
}

void tr_case_qualify(struct case_state *the_case, const char *executable, bool namesake)
{
    TR_AUTOFREE char *name = tr_format("%s/bench=%s", the_case->result->name, executable);

    if (namesake || tr_strings_has(&the_case->program->options->filters, name))
        the_case->long_name = tr_copy(name);
}

const char *tr_case_name(const struct case_state *the_case)
{
    return the_case->long_name ? the_case->long_name : the_case->result->name;
}

uint64_t tr_case_iterations(const struct case_state *the_case)
{
    uint64_t given = the_case->program->options->iterations;

    return given ? given : the_case->declared.iterations;
}

bool tr_runs_once(const struct case_state *the_case)
{
    const struct run_options *options = the_case->program->options;

    return the_case->declared.once && !options->iterations && !options->samples;
}

double tr_batch_seconds(const struct case_state *the_case)
{
    return 1e-9 * the_case->plan.pace * (double)the_case->plan.iterations;
}

/* Probes run only after a batch, so they say too little about one of over `longest_batch`
 * seconds. */
bool tr_follows_probes(const struct case_state *the_case)
{
    const double longest_batch = 0.02;
    const struct measurements *measured = &the_case->measured;
    bool probed = measured->burst_count > 0 && !the_case->declared.command;

    for (size_t i = 0; i < measured->burst_count; i++)
        probed &= tr_disturbance(measured->bursts[i].state) > 0;
    return probed && !the_case->threaded && 2 * measured->off_core <= measured->batches &&
           tr_batch_seconds(the_case) <= longest_batch;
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
