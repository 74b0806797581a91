/* RunSpecifiedBenchmarks: has tare_main run the cases, and writes what was asked for. */
#include "command_line.h"
#include "document.h"
#include "flags.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* tare keeps the samples of this many processes or more, unless a case is slow. */
enum { FEWEST_PROCESSES = 10 };

/* What the chosen cases ask for, between them. */
struct wishes {
    int repetitions;
    bool fits, warm_up, statistics, process_time;
};

static struct wishes wishes_of(const struct google_case *cases, size_t count)
{
    struct wishes wishes = {0};

    for (const struct google_case *at = cases; at < cases + count; at++) {
        if (tr_gb_repetitions_of(at) > wishes.repetitions)
            wishes.repetitions = tr_gb_repetitions_of(at);
        wishes.fits |= at->family->curve != TARE_GBENCH_NO_CURVE;
        wishes.warm_up |= at->family->min_warmup_time > 0;
        wishes.statistics |= at->family->own_statistics;
        wishes.process_time |= at->family->process_time;
    }
    return wishes;
}

static void note_wishes(struct wishes wishes, bool has_rows)
{
    if (wishes.warm_up)
        tare_gbench_note("MinWarmUpTime", "tare warms each case up until it settles");
    if (wishes.statistics)
        tare_gbench_note("ComputeStatistics", "--json has every sample");
    if (wishes.process_time && !has_rows)
        tare_gbench_note("MeasureProcessCPUTime", "times are wall time; add --instruments rusage");
    if (wishes.repetitions > 1 && !has_rows)
        tare_gbench_note("a count of repetitions", "every case runs in several processes");
}

static void give_flags(struct wishes wishes, bool has_rows)
{
    char *events = tr_gb_format("%s", tare_gbench_flag("perf_counters"));
    char *processes = tr_gb_format("%d", wishes.repetitions > FEWEST_PROCESSES ? wishes.repetitions
                                                                               : FEWEST_PROCESSES);

    for (char *at = events; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (*events)
        tr_gb_give("events", events);
    if (tr_gb_is_on("dry_run"))
        tr_gb_give("dry-run", NULL);
    if (has_rows && !tr_gb_given("instruments"))
        tr_gb_give("instruments", "rusage");
    if (has_rows && wishes.repetitions > 1 && !tr_gb_given("processes"))
        tr_gb_give("processes", processes);
    free(processes);
    free(events);
}

static char *temporary_file(void)
{
    const char *folder = getenv("TMPDIR");
    char *path = tr_gb_format("%s/tare-XXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkstemp(path);

    if (fd < 0)
        tr_gb_quit(EXIT_USAGE, "can't make %s: %s", path, strerror(errno));
    close(fd);
    return path;
}

/* With no text, it only shows that the file can be written. */
static void write_out(const char *path, const char *text)
{
    FILE *file = fopen(path, text ? "w" : "a");

    if (!file || (text && fprintf(file, "%s\n", text) < 0) || fclose(file) != 0)
        tr_gb_quit(EXIT_USAGE, "--benchmark_out: can't write %s: %s", path, strerror(errno));
}

static void move_stdout(int to)
{
    fflush(stdout);
    dup2(to, STDOUT_FILENO);
}

/* A run that never began leaves an earlier one's file. */
static bool written_since(const char *path, time_t start)
{
    struct stat status;

    return stat(path, &status) == 0 && status.st_mtime >= start;
}

/* The rows are made of tare's own results, so those must go to a file. */
static int run_for_rows(const struct google_case *cases, size_t count)
{
    const char *out = tare_gbench_flag("out"), *given = tr_gb_given("json");
    int shown = tr_gb_same(tare_gbench_flag("format"), "json") ? dup(STDOUT_FILENO) : -1;

    if (*out)
        write_out(out, NULL);

    char *temporary = given ? NULL : temporary_file();

    if (temporary)
        tr_gb_give("json", temporary);
    if (shown >= 0)
        move_stdout(STDERR_FILENO);

    time_t start = time(NULL);
    int code = tr_gb_run_tare();
    const char *results = given ? given : temporary;
    bool read = (code == 0 || (code != EXIT_USAGE && written_since(results, start))) &&
                tr_gb_read_results(results, cases, count);
    char *text = read ? tare_gbench_json() : NULL;

    if (temporary)
        unlink(temporary);
    if (shown >= 0) {
        move_stdout(shown);
        close(shown);
    }
    if (!read && code == 0)
        tr_gb_quit(EXIT_UNPROVEN, "can't read the results back from %s", results);
    if (text && shown >= 0)
        puts(text);
    if (text && *out)
        write_out(out, text);
    free(text);
    free(temporary);
    return code;
}

/* What is written there can't be read back. */
static bool names_stream(const char *path)
{
    struct stat status;

    return tr_gb_same(path, "-") || tr_gb_same(path, "/dev/stdout") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static int run(const struct google_case *cases, size_t count, bool for_reporter)
{
    const char *json = tr_gb_given("json");
    bool is_stream = json && names_stream(json);
    bool is_asked = *tare_gbench_flag("out") || tr_gb_same(tare_gbench_flag("format"), "json");
    bool has_rows = !is_stream && (is_asked || for_reporter);
    struct wishes wishes = wishes_of(cases, count);

    for (size_t i = 0; i < count; i++)
        tr_gb_register(&cases[i]);
    if (tr_gb_is_worker() || tr_gb_given("list") || tr_gb_given("loop") || tr_gb_given("version"))
        return tr_gb_run_tare();
    if (is_stream && is_asked)
        tr_gb_quit(EXIT_USAGE, "--json %s can't go with Google Benchmark's JSON\n  name a file",
                   json);
    note_wishes(wishes, has_rows);
    give_flags(wishes, has_rows);
    return has_rows || (wishes.fits && !is_stream) ? run_for_rows(cases, count) : tr_gb_run_tare();
}

static int exit_code;

/* A suite's own main returns 0 whatever became of its cases. */
static void correct_exit(void)
{
    tare_gbench_clear();
    fflush(NULL);
    _exit(exit_code);
}

static size_t run_once(bool for_reporter)
{
    static bool has_run;
    size_t count;

    if (has_run)
        tr_gb_quit(EXIT_USAGE, "RunSpecifiedBenchmarks was called again\n"
                               "  workers start main anew and stop at its first call, so register "
                               "every case before that");
    has_run = true;
    tr_gb_check_flags();
    tr_gb_add_flag_context();

    const struct google_case *cases = tr_gb_list_cases(&count);

    if (count == 0 && *tare_gbench_flag("filter") && !tr_gb_is_worker())
        tr_gb_quit(EXIT_UNPROVEN,
                   "no case matches '%s'\n  --benchmark_list_tests alone shows their names",
                   tare_gbench_flag("filter"));
    if (tr_gb_is_on("list_tests") && !tr_gb_is_worker())
        for (size_t i = 0; i < count; i++)
            puts(cases[i].name);
    else
        exit_code = run(cases, count, for_reporter);
    return count;
}

size_t tare_gbench_run(bool for_reporter)
{
    size_t count = run_once(for_reporter);

    if (exit_code)
        atexit(correct_exit);
    return count;
}

int tare_gbench_main(int argc, char **argv)
{
    tare_gbench_initialize(&argc, argv, NULL);
    if (tare_gbench_report_unknown(argc, argv))
        return EXIT_USAGE;
    run_once(false);
    return exit_code;
}
