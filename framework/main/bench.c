/* tare_main: the command line of a benchmark executable. */
#include "base/memory.h"
#include "base/number.h"
#include "base/unicode.h"
#include "main/checkpoint.h"
#include "main/command.h"
#include "main/loop_only.h"
#include "main/print_results.h"
#include "main/progress.h"
#include "main/run_flags.h"
#include "os/code.h"
#include "os/cpus.h"
#include "os/files.h"
#include "os/git.h"
#include "os/interrupt.h"
#include "os/luck.h"
#include "os/self.h"
#include "profile/hot.h"
#include "results/write.h"
#include "runner/assess.h"
#include "runner/schedule.h"
#include "runner/select.h"
#include "runner/unavailable.h"
#include "worker/serve.h"

#include <tare.h>
#include <unistd.h>

struct bench {
    struct run_flags flags;
    const char *json;
    bool list, version, profile;
    double loop;

    struct strings executable, arguments;
    struct program program;
    struct checkpoint checkpoint;
};

#define AT(member) offsetof(struct bench, member)

static const struct flag own_flags[] = {
    {"json", "FILE", tr_flag_text, AT(json), "write the results there; - is standard output"},
    {"list", NULL, tr_flag_switch, AT(list), "print the cases' names, and run nothing"},
    {"dry-run", NULL, tr_flag_switch, AT(flags.options.dry_run),
     "run each body once, with all checks and no timing"},
    {"in-process", NULL, tr_flag_switch, AT(flags.options.in_process),
     "start no workers: for gdb and sanitizers"},
    {"profile", NULL, tr_flag_switch, AT(profile), "also list each case's hot functions"},
    {"loop", "SECONDS", tr_flag_seconds, AT(loop),
     "run only one case's loop, in this process: for perf record"},
    {"version", NULL, tr_flag_switch, AT(version), "print the library's version"},
    {0},
};

static void refresh(void *owner)
{
    struct program *program = &((struct bench *)owner)->program;

    tr_assess_all(program);
    tr_strings_free(&program->results.missing);
    tr_find_unavailable(program, &program->results.missing);
    tr_strings_add_once(&program->results.missing, tr_why_abandoned());
}

static int choose(struct bench *bench)
{
    struct program *program = &bench->program;
    size_t count = program->results.case_count;
    struct case_state **cases = tr_alloc(count, sizeof(struct case_state *));
    bool *chosen = tr_alloc(count, sizeof *chosen);

    tr_quote_filters(&bench->flags.options, &program->results);
    tr_warn_of_filters(&bench->flags);
    for (size_t i = 0; i < count; i++)
        cases[i] = &program->cases[i];

    size_t matches =
        tr_select(program->options, cases, count, true, chosen, &program->results.shard);

    tr_program_keep(program, chosen);
    free(chosen);
    free(cases);
    if (matches == 0)
        return TR_REPORT_ERROR(EXIT_UNPROVEN,
                               "no case matches, of %zu\n  --list alone shows their names", count);
    return EXIT_PASSED;
}

static int list(const struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++) {
        char *name = tr_printable(results->cases[i].name);

        puts(name);
        free(name);
    }
    return EXIT_PASSED;
}

static void say_if_disturbed(const struct program *program)
{
    size_t count = 0;

    for (size_t i = 0; i < program->results.case_count; i++)
        count += tr_is_disturbed(&program->cases[i]);
    if (count)
        tr_say("the machine was busy: %zu of %zu cases found no quiet core, so their times include "
               "other load\n  raise --patience, or see `tare doctor`",
               count, program->results.case_count);
}

static void say_if_throttled(const struct program *program)
{
    double quota = tr_json_number(program->results.context, "cpu_quota");
    bool threaded = false;

    for (size_t i = 0; i < program->results.case_count; i++)
        threaded |= program->cases[i].threaded;
    if (quota < (threaded ? (double)tr_cpus_allowed() : 1))
        tr_say("a quota allows the time of only %g CPUs, so cases that want more are throttled",
               quota);
}

static bool any_measured(const struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++)
        for (size_t j = 0; j < results->cases[i].metric_count; j++)
            if (!results->cases[i].metrics[j].reason)
                return true;
    return false;
}

static int conclude(struct bench *bench)
{
    const struct results *results = &bench->program.results;
    bool saved = tr_checkpoint_finish(&bench->checkpoint);

    tr_print_results(stdout, results);
    fflush(stdout);
    if (bench->flags.options.quick && any_measured(results))
        tr_say("--quick: " TR_QUICK_NOTE);
    say_if_disturbed(&bench->program);
    say_if_throttled(&bench->program);
    tr_say_all(&results->missing);
    if (!results->complete && !tr_why_abandoned())
        return TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted%s",
                               saved && bench->json ? "; the results so far are saved" : "");
    if (results->case_count && !results->dry_run && !any_measured(results))
        tr_say("no case was measured");
    return saved ? tr_exit_code(tr_run_outcome(results)) : EXIT_USAGE;
}

/* A checkout gives the executable its `commit` only if it may have made it. Otherwise all that is
 * known is the commit of the executable's folder, or of the working directory. */
static void record_commit(struct bench *bench)
{
    const struct results *results = &bench->program.results;
    const char *executable = bench->executable.count ? bench->executable.items[0] : NULL;
    const char *source = results->case_count ? results->cases[0].file : NULL;
    char *folder = executable ? tr_parent(executable) : NULL;
    bool dirty;
    char *commit = folder ? tr_git_head(folder, &dirty) : NULL;

    /* Only an absolute path ties an executable that lies elsewhere to its sources. */
    if (!commit && source && *source == '/' && tr_exists(source, "")) {
        free(folder);
        folder = tr_parent(source);
        commit = tr_git_head(folder, &dirty);
    }
    if (commit && executable && source && tr_git_may_have_made(folder, executable, source))
        tr_context_put_commit(results->context, commit, dirty);
    else
        tr_context_put(results->context, "folder_commit",
                       commit ? tr_copy(commit) : tr_git_head(NULL, &dirty));
    free(commit);
    free(folder);
}

static void add_profiles(struct program *program, struct strings *remarks)
{
    const struct run_options *options = program->options;
    size_t count = program->results.case_count;
    struct binaries binaries = {0};

    for (size_t i = 0; i < count && !tr_interrupted(); i++) {
        tr_find_hot_functions(&program->cases[i], &binaries);
        options->after_step(options->context, program->results.cases[i].name,
                            (double)(i + 1) / (double)count);
    }
    tr_strings_merge(remarks, &binaries.remarks);
    tr_binaries_free(&binaries);
}

static int measure(struct bench *bench)
{
    enum { BYTES_PER_CASE = 12288 };
    struct program *program = &bench->program;
    struct strings remarks = {0};
    struct progress progress;
    struct error error;

    if (bench->json &&
        !tr_output_check(bench->json, BYTES_PER_CASE * (program->results.case_count + 1), &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    if (bench->json) {
        record_commit(bench);
        tr_context_put(program->results.context, "link", tr_code_digest());
    }
    tr_find_remarks(program, &remarks);
    tr_say_all(&remarks);
    tr_strings_free(&remarks);
    bench->checkpoint = (struct checkpoint){.path = bench->json,
                                            .writer = tr_write_results,
                                            .data = &program->results,
                                            .refresh = refresh,
                                            .context = bench};
    tr_progress_begin(&progress, &bench->checkpoint, &bench->flags.options);
    tr_run_suite(program);
    if (bench->profile)
        add_profiles(program, &remarks);
    tr_progress_end(&bench->flags.options);
    tr_say_all(&remarks);
    tr_strings_free(&remarks);
    return conclude(bench);
}

/* With --in-process, a case that calls exit(0) would otherwise pass for a finished run. */
static bool cases_are_running;

static void catch_exit(void)
{
    if (cases_are_running)
        _exit(TR_REPORT_ERROR(EXIT_UNPROVEN,
                              "a case called exit\n  leave out --in-process to see which"));
}

static int run(void *owner, const struct command_line *line)
{
    struct bench *bench = owner;
    struct run_options *options = &bench->flags.options;
    struct error error;

    if (bench->version) {
        puts("tare " TARE_VERSION);
        return EXIT_PASSED;
    }
    if (line->words.count)
        return TR_REPORT_ERROR(
            EXIT_USAGE,
            "unexpected argument '%s'\n  to pick cases, use --filter, and quote the pattern",
            line->words.items[0]);
    if (bench->loop > 0 && (bench->json || bench->profile || options->dry_run))
        return TR_REPORT_ERROR(EXIT_USAGE, "--loop measures nothing, so it can't go with --json, "
                                           "--profile or --dry-run");
    if (bench->profile && options->dry_run)
        return TR_REPORT_ERROR(EXIT_USAGE, "--profile needs a timed run, so leave out --dry-run");
    options->in_process |= bench->loop > 0;
    if (!options->in_process)
        tr_cpus_unbind();
    if (!tr_run_flags_apply(&bench->flags, &error) ||
        (!options->in_process && !tr_own_command(&bench->executable, &bench->arguments, &error)))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    if (tr_same(bench->json, "-") && !bench->list)
        tr_output_reserve_stdout();
    if (bench->list || options->dry_run || bench->loop > 0)
        options->default_instruments = false;
    if (options->in_process) {
        cases_are_running = true;
        atexit(catch_exit);
    }
    bench->program = (struct program){.executables = &bench->executable,
                                      .arguments = &bench->arguments,
                                      .folder = tr_start_folder(),
                                      .options = options,
                                      .is_self = true};
    tr_catch_interrupts(options->in_process);

    enum fault fault = tr_program_survey(&bench->program, NULL, &error);
    int code = fault ? tr_report_fault(fault, &error) : choose(bench);

    return code != EXIT_PASSED ? code
           : bench->list       ? list(&bench->program.results)
           : bench->loop > 0   ? tr_loop_only(&bench->program, bench->loop)
                               : measure(bench);
}

static int command(int argc, char **argv)
{
    struct bench bench = {.flags = TR_RUN_FLAGS_DEFAULT};
    const struct flag_group groups[] = {{"Running", own_flags, &bench},
                                        {"Choosing cases", tr_choosing_flags, &bench.flags},
                                        {"Measuring", tr_measuring_flags, &bench.flags},
                                        {0}};
    const char *name = argc > 0 ? argv[0] : "bench";
    char *usage = tr_format(
        "Usage: %s [FLAGS]\n\nRuns this program's benchmarks, each in many fresh processes.\n",
        name);
    char *closing =
        tr_format("\nExamples:\n"
                  "  %s --filter 'sort/*' --quick\n"
                  "  %s --json new.json && tare compare old.json new.json\n"
                  "  %s --instruments callgrind\n"
                  "  perf record %s --filter sort/8 --loop 5\n"
                  "  gdb --args %s --in-process --filter sort/8\n"
                  "\nExit codes: 0 all ran, 2 bad usage, 3 a case failed or evidence is missing,\n"
                  "130 interrupted.\n",
                  name, name, name, name, name);
    int code = tr_run_command(&(struct command_spec){usage, closing, groups, run, false, NULL},
                              &bench, argc, argv);

    tr_program_free(&bench.program);
    cases_are_running = false;
    tr_strings_free(&bench.executable);
    tr_strings_free(&bench.arguments);
    tr_run_flags_free(&bench.flags);
    free(closing);
    free(usage);
    return code;
}

int tare_main(int argc, char **argv)
{
    int socket = tr_runner_socket();

    if (socket >= 0) {
        void *volatile gap = __builtin_alloca(1 + tr_stack_gap(&socket));

        (void)gap;
        tr_on_out_of_memory(EXIT_UNPROVEN);
        tr_serve(socket, true);
        exit(EXIT_SUCCESS); /* what follows tare_main is for the runner alone */
    }

    locale_t before = tr_use_c_locale();

    tr_command_begin();

    int code = tr_command_end(command(argc, argv));

    tr_restore_interrupts();
    uselocale(before);
    return code;
}
