/* RunSpecifiedBenchmarks: runs one set of cases, and writes what was asked for. */
#include "base/memory.h"
#include "gbench/body.h"
#include "gbench/command_line.h"
#include "gbench/document.h"
#include "gbench/flags.h"
#include "gbench/replay.h"
#include "main/command.h"
#include "registry/registry.h"

#include <ctype.h>
#include <unistd.h>

/* tare keeps the samples of this many processes or more, unless a case is slow. */
enum { FEWEST_PROCESSES = 10 };

/* Of all calls so far. */
static struct {
    size_t calls, matches;
    char *filter; /* the last */
    struct results results;
    int exit_code;
    pid_t runner;
} so_far;

/* What the chosen cases ask for, between them. */
struct wishes {
    int repetitions;
    bool warm_up, statistics, process_time;
};

static struct wishes wishes_of(const struct google_case *cases, size_t count)
{
    struct wishes wishes = {0};

    for (size_t i = 0; i < count; i++) {
        if (tr_gb_repetitions_of(&cases[i]) > wishes.repetitions)
            wishes.repetitions = tr_gb_repetitions_of(&cases[i]);
        wishes.warm_up |= cases[i].family->min_warmup_time > 0;
        wishes.statistics |= cases[i].family->statistic_count > 0;
        wishes.process_time |= cases[i].family->process_time;
    }
    return wishes;
}

static void note_wishes(struct wishes wishes)
{
    if (wishes.warm_up)
        tare_gbench_note("MinWarmUpTime", "tare warms each case up until it settles");
    if (tr_gb_wants_rows)
        return;
    if (wishes.statistics)
        tare_gbench_note("ComputeStatistics", "--json has every sample");
    if (wishes.process_time)
        tare_gbench_note("MeasureProcessCPUTime", "times are wall time; add --instruments rusage");
    if (wishes.repetitions > 1)
        tare_gbench_note("a count of repetitions", "every case runs in several processes");
}

static void add_wishes(struct wishes wishes, struct run_flags *flags)
{
    struct run_options *options = &flags->options;
    TR_AUTOFREE char *events = tr_copy(tare_gbench_flag("perf_counters"));

    for (char *at = events; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (*events)
        tr_strings_add(&flags->event_lists, events);
    options->dry_run |= tare_gbench_is_on("dry_run");
    if (tr_gb_wants_rows && !options->instruments.count)
        tr_strings_add(&options->instruments, options->spare_instrument = "rusage");
    if (tr_gb_wants_rows && wishes.repetitions > 1 && !options->processes)
        options->processes = (uint64_t)(wishes.repetitions > FEWEST_PROCESSES ? wishes.repetitions
                                                                              : FEWEST_PROCESSES);
    /* A worker's rows are only for main to go by. */
    if (tr_gb_is_worker()) {
        options->samples = 1;
        options->processes += !options->processes;
    }
}

static void write_rows(FILE *stream, const void *unused)
{
    TR_AUTOFREE char *text = tare_gbench_json();

    (void)unused;
    fprintf(stream, "%s\n", text);
}

/* `out` is the file for the rows, or NULL. */
static int measure(struct bench_request *request, const struct google_case *cases, size_t count,
                   const char *out)
{
    bool shows_rows = tr_same(tare_gbench_flag("format"), "json");
    size_t first = so_far.results.case_count;
    struct error error;

    if (shows_rows && tr_same(request->json, "-"))
        return TR_REPORT_ERROR(EXIT_USAGE,
                               "--json - can't go with --benchmark_format=json\n  name a file");
    if (out && !tr_output_check(out, 0, &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "--benchmark_out: %s", error.text);

    struct wishes wishes = wishes_of(cases, count);

    note_wishes(wishes);
    add_wishes(wishes, &request->flags);
    request->table = shows_rows ? stderr : stdout;
    if (!tr_gb_is_worker())
        setenv(OWN_RUNNER, "1", 1);

    int code = tr_gb_is_worker() || tr_gb_lend_rows()
                   ? tr_bench_run(request, &so_far.results)
                   : TR_REPORT_ERROR(EXIT_USAGE,
                                     "can't write a file in TMPDIR, for the rows of earlier calls");

    tr_gb_take_rows_back();
    unsetenv(OWN_RUNNER);
    if (code == EXIT_USAGE || first == so_far.results.case_count || request->list ||
        request->loop > 0)
        return code;
    tr_gb_make_rows(&so_far.results, first, cases, count, request->table);
    if (shows_rows)
        write_rows(stdout, NULL);
    if (out && !tr_output_write(out, write_rows, NULL, &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "--benchmark_out: %s", error.text);
    return code;
}

static int run(const struct google_case *cases, size_t count, bool writes_file, bool repeated)
{
    const char *out = tare_gbench_flag("out");
    struct bench_request request;
    int code = EXIT_PASSED;

    tr_command_begin();
    tr_gb_start_request(&request);
    request.call = so_far.calls;
    request.repeated = repeated;
    if (tare_gbench_is_on("list_tests")) {
        for (size_t i = 0; i < count; i++)
            puts(cases[i].name);
        request.matches = count;
    } else if (count || (!so_far.calls && !*so_far.filter)) {
        code = measure(&request, cases, count, *out && writes_file ? out : NULL);
    }
    so_far.matches += request.matches + request.version;
    tr_run_flags_free(&request.flags);
    return tr_command_end(code);
}

static void pass_over(const struct google_case *cases, size_t count, bool writes_file)
{
    if (!tr_gb_recall_rows(so_far.calls) &&
        ((tr_gb_wants_rows && run(cases, count, writes_file, true) == EXIT_USAGE) ||
         !tr_gb_leave_rows(tr_gb_wants_rows)))
        exit(TR_REPORT_ERROR(EXIT_USAGE, "can't make the rows of a call, or keep them in TMPDIR"));
}

static size_t run_set(const char *filter, int reporters, bool repeated)
{
    bool writes_file = !(reporters & TARE_GBENCH_FILE_REPORTER);
    size_t count;

    tr_gb_share_flags();
    tr_gb_check_flags();
    tr_gb_forget_rows();
    tr_replace(&so_far.filter, filter ? filter : tare_gbench_flag("filter"));
    tr_gb_wants_rows =
        reporters || *tare_gbench_flag("out") || tr_same(tare_gbench_flag("format"), "json");

    const struct google_case *cases = tr_gb_list_cases(so_far.filter, &count);

    for (size_t i = 0; i < count; i++)
        tr_gb_register(&cases[i]);
    if (tr_gb_is_worker()) {
        if (!tr_gb_passes_over(so_far.calls))
            tr_bench_serve(!repeated ? NO_SEQUEL : tr_gb_wants_rows ? SEQUEL_BY_ROWS : SEQUEL);
        pass_over(cases, count, writes_file);
    } else if (so_far.exit_code == EXIT_PASSED || so_far.exit_code == EXIT_UNPROVEN) {
        int code = run(cases, count, writes_file, repeated);

        so_far.exit_code = code ? code : so_far.exit_code;
        so_far.runner = getpid();
        tr_gb_keep_rows(reporters != 0);
    }
    so_far.calls++;
    tr_registry_clear();
    return count;
}

size_t tare_gbench_run(const char *filter, int reporters)
{
    return run_set(filter, reporters, true);
}

void tare_gbench_fail_to_write(void)
{
    so_far.exit_code =
        TR_REPORT_ERROR(EXIT_USAGE, "--benchmark_out: can't write %s", tare_gbench_flag("out"));
}

static int final_code(void)
{
    so_far.runner = 0;
    if (so_far.exit_code || so_far.matches)
        return so_far.exit_code;
    return TR_REPORT_ERROR(
        EXIT_UNPROVEN, "no case matches%s%s%s\n  --benchmark_list_tests alone shows their names",
        *so_far.filter ? " '" : "", so_far.filter, *so_far.filter ? "'" : "");
}

/* A suite's own main returns 0 whatever became of its cases. This runs after its destructors. */
__attribute__((destructor(101))) static void correct_exit(void)
{
    int code = so_far.runner == getpid() ? final_code() : EXIT_PASSED;

    if (code != EXIT_PASSED) {
        fflush(NULL);
        _exit(code);
    }
}

int tare_gbench_main(int argc, char **argv)
{
    tare_gbench_initialize(&argc, argv, NULL);
    if (tare_gbench_report_unknown(argc, argv))
        return EXIT_USAGE;
    run_set(NULL, 0, false);
    return final_code();
}
