/* Lists the commands as cases, and answers a runner's requests for runs of one. */
#include "tool/harness/serve.h"

#include "base/index.h"
#include "base/memory.h"
#include "base/number.h"
#include "builtin.h"
#include "os/child.h"
#include "os/input.h"
#include "os/notice.h"
#include "tool/harness/instruments.h"
#include "tool/harness/shell.h"
#include "tool/harness/watch.h"
#include "tool/sides/commands.h"
#include "tool/sides/tree.h"
#include "worker/probes.h"
#include "worker/serve.h"

#include <math.h>
#include <poll.h>
#include <string.h>

/* Seconds between looks at a run. Fewer looks than these say nothing. */
static const double look_period = 2e-4;
enum { FEWEST_LOOKS = 20 };

/* If its next turn doesn't come in so many ms, the runner has been stopped, and a run goes on. */
enum { LONGEST_HOLD = 1000 };

static const struct harness *harness;
static struct command_run run;

/* One case in its worker. */
struct command_job {
    struct channel *channel;
    struct meter *meter;
    const struct command_case *the_case;
    char *text, *setup, *prepare, *input; /* with this side's paths */
    struct strings placed;
    struct parsed parsed;
    struct watch watch;
    double turn, period; /* in seconds; or 0 */
    bool checking, knows_overhead;
    bool is_held;        /* a run is under way, between two turns */
    const char *subject; /* of a failure */
    uint64_t digest;
};

static bool describe(struct channel *channel, struct error *error)
{
    size_t count;
    struct command_case *cases = tr_command_cases(&harness->flags, &count);
    TR_AUTO(text) gates = {0};
    struct parsed parsed;

    (void)error;
    tr_parsed_open(&parsed, &harness->flags.patterns);
    for (size_t i = 0; i < parsed.count; i++)
        if (parsed.metrics[i].better)
            tr_text_add_item(&gates, ",", "user.%s", parsed.metrics[i].name);
    for (size_t i = 0; i < count; i++) {
        const struct strings *values = &cases[i].values;
        size_t baseline = harness->variants ? tr_command_baseline(cases, count, i) : i;

        tr_put(channel, "case");
        tr_put_text(channel, "name", cases[i].name);
        tr_put_text(channel, "family", values->count ? cases[i].family : cases[i].name);
        tr_put_count(channel, "row", i);
        tr_put_count(channel, "warmups", harness->flags.warm_ups);
        tr_put_text(channel, "gates", gates.data);
        if (baseline != i)
            tr_put_text(channel, "baseline", cases[baseline].name);
        for (size_t at = 0; at < values->count; at += 2) {
            uint64_t number;
            const char *value = values->items[at + 1];

            tr_put(channel, "arg");
            tr_put_text(channel, "name", values->items[at]);
            tr_put_text(channel,
                        tr_parse_count(value, &number) && number < INT64_MAX ? "number" : "text",
                        value);
        }
    }
    tr_parsed_close(&parsed);
    tr_command_cases_free(cases, count);
    return true;
}

/* The path that differs between the sides; or NULL. */
static const char *own_path(void)
{
    return harness->copy                           ? harness->copy
           : tr_same(harness->file, harness->self) ? NULL
                                                   : harness->file;
}

static char *with_own_path(const char *text, bool quoted)
{
    const char *path = harness->copy ? harness->build : own_path();
    const char *place = harness->copy ? "{build}" : "{}";

    return !text || !path ? tr_copy(text)
           : quoted       ? tr_put_word(text, place, path)
                          : tr_replaced(text, place, path);
}

/* Valgrind loses the counts of a shell that becomes its last command, so that is prevented. */
static void add_shell(const char *text, struct strings *words)
{
    tr_strings_add_all(words, TR_WORDS("/bin/sh", "-c"));
    tr_strings_addf(words, "%s%s", text, harness->launcher.count ? "\nexit" : "");
}

/* Says whether it has a shell. */
static bool add_command(const char *text, struct strings *words)
{
    tr_strings_add_all(words, TR_WORDS_OF(harness->launcher));
    if (harness->launcher.count)
        tr_strings_add_all(
            words, TR_WORDS("--instr-atstart=yes", "--trace-children=yes", "--dump-before=fork"));
    if (tr_split_command(text, words))
        return false;
    add_shell(text, words);
    return true;
}

static bool run_step(struct command_job *job, const char *subject, const char *text)
{
    if (!text || run.failed)
        return !run.failed;
    job->subject = subject;
    tr_run_begin(&run, TR_WORDS("/bin/sh", "-c", text), NULL);
    tr_run_go(&run);
    tr_run_wait(&run, INFINITY);
    tr_run_end(&run);
    return !run.failed;
}

/* Cases alternate, so a set-up runs again if another has run in its folder since. */
static bool set_up(struct command_job *job)
{
    TR_AUTO(text) last = {0};
    struct error error;

    if (job->setup && (!tr_read_bytes(harness->state, SIZE_MAX, &last, &error) ||
                       !tr_same(last.data, job->setup))) {
        tr_write_file(harness->state, "", 0600, &error);
        if (run_step(job, "its --setup", job->setup))
            tr_write_file(harness->state, job->setup, 0600, &error);
    }
    return !run.failed;
}

static void time_empty_span(struct command_job *job, bool has_shell)
{
    TR_AUTO(strings) words = {0};

    memset(run.used, 0, sizeof run.used);
    if (has_shell) {
        add_command(":", &words);
        tr_run_begin(&run, TR_WORDS_OF(words), NULL);
    }
    tr_meter_start(job->meter);
    if (has_shell) {
        tr_run_go(&run);
        tr_run_wait(&run, INFINITY);
    }
    tr_meter_stop(job->meter);
    if (has_shell || !harness->launcher.count)
        tr_meter_add_empty_span(job->meter);
    if (has_shell)
        tr_run_end(&run);
}

/* What the shell costs, or else the instruments alone, is taken off each run. */
static void learn_overhead(struct command_job *job, bool has_shell)
{
    job->knows_overhead = true;
    for (size_t pass = 0; pass <= job->meter->last_pass; pass++) {
        tr_meter_set_pass(job->meter, pass);
        for (size_t i = 0; i < (harness->launcher.count ? 1 : TR_EMPTY_SPANS) && !run.failed; i++)
            time_empty_span(job, has_shell);
    }
}

static bool is_timed(const struct command_job *job)
{
    return !job->checking && job->turn == 0 && job->period == 0;
}

static bool begin_run(struct command_job *job)
{
    TR_AUTO(strings) words = {0};

    if (set_up(job) && run_step(job, "its --prepare", job->prepare)) {
        bool has_shell = add_command(job->text, &words);

        job->subject = "it";
        if (is_timed(job) && !job->knows_overhead)
            learn_overhead(job, has_shell);
        if (!run.failed)
            tr_run_begin(&run, TR_WORDS_OF(words), job->input);
    }
    if (job->checking && !run.failed) {
        TR_AUTOFREE char *program = realpath(words.items[0], NULL);

        tr_strings_add_once(&job->watch.files, program);
    }
    return !run.failed;
}

/* Each side has a path of its own, which is left out. */
static uint64_t digest_output(void)
{
    const char *own = own_path();
    size_t size;
    const char *at = tr_run_output(&run, 0, &size), *end = at + size;
    uint64_t digest = TR_HASH_START;

    for (const char *found; own && (found = memmem(at, (size_t)(end - at), own, strlen(own)));
         at = found + strlen(own))
        digest = tr_hash(digest, at, (size_t)(found - at));
    return tr_hash(digest, at, (size_t)(end - at));
}

static void read_output(struct command_job *job)
{
    if (job->parsed.count)
        tr_parsed_read(&job->parsed, &run);
    else if (!run.failed)
        job->digest = digest_output();
}

/* A look misses a file that is open only briefly, and any change to a name. */
static struct notice notice_shared_folders(void)
{
    struct notice notice = tr_notice_open(false);
    TR_AUTOFREE char *here = harness->copy ? NULL : realpath(".", NULL);

    tr_notice_folder(&notice, here, true);
    for (const char *const *folder = TR_WORDS("/tmp", "/var/tmp", "/dev/shm"); *folder; folder++)
        tr_notice_folder(&notice, *folder, false);
    tr_notice_folder(&notice, getenv("TMPDIR"), false);
    tr_notice_folder(&notice, getenv("HOME"), false);
    return notice;
}

static void run_whole(struct command_job *job, size_t pass)
{
    double period = fmax(job->period, look_period);

    if (!begin_run(job))
        return;

    struct notice notice = job->checking ? notice_shared_folders() : (struct notice){0};

    tr_meter_set_pass(job->meter, pass);
    tr_meter_start(job->meter);
    tr_run_go(&run);
    if (!is_timed(job))
        tr_run_await_exec(&run);
    while (tr_run_wait(&run, is_timed(job) ? INFINITY : period))
        tr_watch_look(&job->watch, 1e9 * period);
    tr_meter_stop(job->meter);
    if (job->checking)
        tr_notice_close(&notice, &job->watch.written);
    read_output(job);
    tr_meter_add_span(job->meter);
    tr_run_end(&run);
}

/* The first only gets the run ready, so that neither side waits for the other's --prepare. */
static void take_turn(struct command_job *job)
{
    if (!job->is_held) {
        job->is_held = begin_run(job);
        return;
    }
    if (run.seconds == 0)
        tr_run_go(&run);
    tr_run_hold(&run, false);
    if (tr_run_wait(&run, job->turn))
        tr_watch_look(&job->watch, 0);
    tr_run_hold(&run, true);
    job->is_held = !run.over;
    if (run.over) {
        read_output(job);
        tr_run_end(&run);
    }
}

static const char *why_apart(const struct command_job *job)
{
    const struct watch *watch = &job->watch;

    return job->parsed.count             ? "is read by --parse"
           : tr_watch_waits(watch)       ? "sleeps or waits"
           : !job->checking              ? NULL
           : tr_watch_spreads(watch)     ? "uses several CPUs"
           : watch->looks < FEWEST_LOOKS ? "is too short"
                                         : NULL;
}

/* Sides that share a folder would undo each other's set-up. */
static void put_files(const struct command_job *job)
{
    bool shared = !harness->copy && (job->prepare || !tr_same(job->setup, job->the_case->setup));

    tr_watch_put_files(&job->watch);
    if (shared) {
        tr_put(job->channel, "writes");
        tr_put_text(job->channel, "what", "one folder for --setup and --prepare");
    }
}

/* Looks take time from a run, so that of one which is bound by a CPU is its CPU time. */
static void put_batch(struct command_job *job, const struct message *request, double cpu)
{
    const struct watch *watch = &job->watch;
    double elapsed = job->meter->metrics[0].total;
    bool spreads = job->turn == 0 && tr_watch_spreads(watch);

    if (job->checking)
        put_files(job);
    tr_meter_put_values(job->meter, tr_got_count(request, "n"), job->channel);
    tr_put(job->channel, "batch");
    tr_put_number(job->channel, "elapsed",
                  is_timed(job) || spreads ? elapsed
                  : tr_watch_waits(watch)  ? fmax(elapsed - 1e9 * watch->seconds, cpu)
                                           : cpu);
    tr_put_count(job->channel, "running", (uint64_t)fmax(cpu, 0));
    tr_put_count(job->channel, "unfinished", job->is_held);
    tr_put_count(job->channel, "threaded", spreads);
    tr_put_count(job->channel, "partial", 1);
    tr_put_text(job->channel, "apart", why_apart(job));
    tr_put_probes(job->channel, tr_take_probes(tr_got_count(request, "probes")));
}

static void run_batch(struct command_job *job, const struct message *request)
{
    size_t passes = is_timed(job) ? job->meter->last_pass + 1 : 1;
    double cpu = 0;

    if (job->turn > 0) {
        take_turn(job);
        cpu = run.used[USED_CPU];
    } else {
        struct watch fresh = {job->watch.purpose, job->channel, .placed = &job->placed};

        tr_watch_free(&job->watch);
        job->watch = fresh;
        for (uint64_t i = 0; i < passes * tr_got_count(request, "n") && !run.failed; i++) {
            run_whole(job, i % passes);
            cpu += run.used[USED_CPU] / (double)passes;
        }
    }
    if (!run.failed)
        put_batch(job, request, cpu);
}

static bool await_request(struct command_job *job, struct message *request)
{
    struct pollfd socket = {job->channel->fd, POLLIN, 0};
    enum take taken = TAKE_NOTHING_YET;
    bool open = tr_channel_flush(job->channel);

    if (job->is_held && poll(&socket, 1, LONGEST_HOLD) == 0)
        tr_run_hold(&run, false);
    while (open && (taken = tr_channel_take(job->channel, request)) == TAKE_NOTHING_YET)
        open = tr_channel_fill(job->channel);
    return taken == TAKE_MESSAGE && tr_same(request->verb, "run");
}

/* A launcher emulates a CPU, which may have fewer features than this one. */
static void put_features(struct channel *channel)
{
    TR_AUTO(strings) words = {0};
    TR_AUTO(text) out = {0};

    tr_strings_add_all(&words, TR_WORDS_OF(harness->launcher));
    tr_strings_add_all(&words, TR_WORDS(harness->self, TR_FEATURES_FLAG));
    if (tr_child_run(&(struct command){.words = TR_WORDS_OF(words)}, &out))
        tr_put_text(channel, "features", tr_trim(out.data));
}

static void put_ready(struct command_job *job)
{
    TR_AUTOFREE char *seen = job->period > 0 ? tr_contents("/proc/self/syscall") : NULL;

    if (job->period > 0) {
        tr_put(job->channel, "sampler");
        tr_put_text(job->channel, seen ? "kind" : "reason",
                    seen ? "stops" : "this system doesn't show where a process is");
    }
    tr_meter_put_instruments(job->meter, job->channel);
    tr_put(job->channel, "ready");
    if (harness->launcher.count)
        put_features(job->channel);
}

static void put_done(const struct command_job *job)
{
    TR_AUTOFREE char *reason = run.failed ? tr_format("%s %s", job->subject, run.error.text) : NULL;

    tr_meter_put_facts(job->meter, job->channel);
    if (!run.failed && !job->parsed.count) {
        tr_put(job->channel, "output");
        tr_put_count(job->channel, "digest", job->digest);
    }
    if (job->checking && job->input && tr_is_regular(job->input)) {
        tr_put(job->channel, "input");
        tr_put_count(job->channel, "digest", tr_hash_file(TR_HASH_START, job->input));
    }
    tr_put(job->channel, "done");
    tr_put_text(job->channel, "status",
                !run.failed     ? "ok"
                : run.timed_out ? "timeout"
                : run.crashed   ? "crashed"
                                : "failed");
    tr_put_text(job->channel, "reason", reason);
    tr_channel_flush(job->channel);
}

static void place_layout(struct command_job *job)
{
    struct error error;

    if (harness->copy)
        tr_read_words(harness->file, &job->placed);
    if (!tr_place_files(&job->placed, &error))
        tr_run_fail(&run, "can't have its layout: %s", error.text);
}

static void serve_case(struct channel *channel, const struct message *open, struct meter *meter,
                       bool own_process)
{
    size_t count;
    struct command_case *cases = tr_command_cases(&harness->flags, &count);
    const struct command_case *the_case = &cases[tr_got_count(open, "row") % count];
    struct command_job job = {channel,
                              meter,
                              the_case,
                              with_own_path(the_case->command, true),
                              with_own_path(the_case->setup, true),
                              with_own_path(the_case->prepare, true),
                              with_own_path(the_case->input, false),
                              .turn = 1e-9 * (double)tr_got_count(open, "turn"),
                              .period = 1e-9 * (double)tr_got_count(open, "period"),
                              .checking = tr_got_count(open, "check"),
                              .subject = "it"};
    struct message request;

    (void)own_process;
    run = (struct command_run){tr_got_number(open, "timeout"), channel->fd, .gate = -1,
                               .outputs = {-1, -1}};
    job.watch.purpose = job.checking ? FOR_FILES : job.period > 0 ? FOR_SAMPLES : FOR_STATES;
    tr_parsed_open(&job.parsed, &harness->flags.patterns);
    if (job.parsed.count)
        tr_meter_add(meter, &job.parsed.instrument, NULL);
    tr_runs_prepare();
    place_layout(&job);
    put_ready(&job);
    while (!run.failed && await_request(&job, &request))
        run_batch(&job, &request);
    tr_run_end(&run);
    put_done(&job);
    tr_meter_close(meter);
    tr_watch_free(&job.watch);
    tr_parsed_close(&job.parsed);
    tr_strings_free(&job.placed);
    free(job.text);
    free(job.setup);
    free(job.prepare);
    free(job.input);
    tr_command_cases_free(cases, count);
}

void tr_harness_serve(const struct harness *given, int socket)
{
    harness = given;
    for (size_t i = 0; i < harness->launcher.count; i++)
        if (tr_starts_with(harness->launcher.items[i], TR_CALLGRIND_FOLDER "="))
            setenv(TR_CALLGRIND_FOLDER, strchr(harness->launcher.items[i], '=') + 1, 1);
    tr_serve(&(struct service){tr_harness_instruments(&run), "rusage", describe, serve_case},
             socket, true, NO_SEQUEL);
}
