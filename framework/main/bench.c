/* A benchmark executable's run, and tare_main, which reads the command line for it. */
#include "main/bench.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/unicode.h"
#include "main/checkpoint.h"
#include "main/command.h"
#include "main/loop_only.h"
#include "main/print_results.h"
#include "main/progress.h"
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
    struct bench_request *asked;
    const struct results *earlier;
    struct strings executable, arguments;
    struct program program;
    struct checkpoint checkpoint;
};

#define AT(member) offsetof(struct bench_request, member)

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

void tr_bench_init(struct bench_request *request, struct flag_group groups[TR_BENCH_GROUPS])
{
    *request = (struct bench_request){.flags = TR_RUN_FLAGS_DEFAULT, .table = stdout};
    groups[0] = (struct flag_group){"Running", own_flags, request};
    groups[1] = (struct flag_group){"Choosing cases", tr_choosing_flags, &request->flags};
    groups[2] = (struct flag_group){"Measuring", tr_measuring_flags, &request->flags};
    groups[3] = (struct flag_group){0};
}

static void write_results(FILE *stream, const void *owner)
{
    const struct bench *bench = owner;

    tr_write_joined_results(stream, bench->earlier, &bench->program.results);
}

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
    size_t count = bench->program.results.case_count;

    tr_quote_filters(&bench->asked->flags.options, &bench->program.results);
    tr_warn_of_filters(&bench->asked->flags);
    bench->asked->matches = tr_program_choose(&bench->program);
    if (!bench->asked->matches && !bench->asked->repeated)
        return TR_REPORT_ERROR(EXIT_UNPROVEN,
                               "no case matches, of %zu\n  --list alone shows their names", count);
    return EXIT_PASSED;
}

static int list(const struct results *results)
{
    for (size_t i = 0; i < results->case_count; i++) {
        TR_AUTOFREE char *name = tr_printable(results->cases[i].name);

        puts(name);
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

    tr_print_results(bench->asked->table, results);
    fflush(bench->asked->table);
    if (bench->asked->flags.options.quick && !bench->asked->harness && any_measured(results))
        tr_say("--quick: " TR_QUICK_NOTE);
    say_if_disturbed(&bench->program);
    say_if_throttled(&bench->program);
    tr_say_all(&results->missing);
    if (!results->complete && !tr_why_abandoned())
        return TR_REPORT_ERROR(EXIT_INTERRUPTED, "interrupted%s",
                               saved && bench->asked->json ? "; the results so far are saved" : "");
    if (results->case_count && !results->dry_run && !any_measured(results))
        tr_say("no case was measured");
    return saved ? tr_exit_code(tr_run_outcome(results)) : EXIT_USAGE;
}

/* A checkout gives the executable its `commit` only if it may have made it. Otherwise all that is
 * known is the commit of the executable's folder, or of the working directory. */
static void record_commit(struct bench *bench)
{
    const struct results *results = &bench->program.results;
    const char *executable =
        bench->executable.count && !bench->asked->harness ? bench->executable.items[0] : NULL;
    const char *source = results->case_count ? results->cases[0].file : NULL;
    TR_AUTOFREE char *folder = executable ? tr_parent(executable) : NULL;
    bool dirty;
    TR_AUTOFREE char *commit = folder ? tr_git_head(folder, &dirty) : NULL;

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
}

static void add_profiles(struct program *program, struct strings *remarks)
{
    const struct run_options *options = program->options;
    size_t count = program->results.case_count;
    TR_AUTO(binaries) binaries = {0};

    for (size_t i = 0; i < count && !tr_interrupted(); i++) {
        tr_find_hot_functions(&program->cases[i], &binaries);
        options->after_step(options->context, program->results.cases[i].name,
                            (double)(i + 1) / (double)count);
    }
    tr_strings_merge(remarks, &binaries.remarks);
}

static int measure(struct bench *bench)
{
    enum { BYTES_PER_CASE = 12288 };
    struct program *program = &bench->program;
    struct strings remarks = {0};
    struct progress progress;
    struct error error;

    if (bench->asked->json &&
        !tr_output_check(bench->asked->json, BYTES_PER_CASE * (program->results.case_count + 1),
                         &error))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    if (bench->asked->json)
        record_commit(bench);
    if (bench->asked->json && !program->harness)
        tr_context_put(program->results.context, "link", tr_code_digest());
    tr_find_remarks(program, &remarks);
    tr_say_all(&remarks);
    tr_strings_free(&remarks);
    bench->checkpoint = (struct checkpoint){.path = bench->asked->json,
                                            .writer = write_results,
                                            .data = bench,
                                            .refresh = refresh,
                                            .context = bench};
    tr_progress_begin(&progress, &bench->checkpoint, &bench->asked->flags.options);
    tr_run_suite(program);
    if (bench->asked->profile)
        add_profiles(program, &remarks);
    tr_progress_end(&bench->asked->flags.options);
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

static int run(struct bench *bench)
{
    struct run_options *options = &bench->asked->flags.options;
    struct error error;

    if (bench->asked->version) {
        puts("tare " TARE_VERSION);
        return EXIT_PASSED;
    }
    if (bench->asked->loop > 0 && (bench->asked->json || bench->asked->profile || options->dry_run))
        return TR_REPORT_ERROR(EXIT_USAGE, "--loop measures nothing, so it can't go with --json, "
                                           "--profile or --dry-run");
    if (bench->asked->profile && options->dry_run)
        return TR_REPORT_ERROR(EXIT_USAGE, "--profile needs a timed run, so leave out --dry-run");
    options->in_process |= bench->asked->loop > 0;
    if (!options->in_process)
        tr_cpus_unbind();
    if (!tr_run_flags_apply(&bench->asked->flags, &error) ||
        (!options->in_process && !tr_own_command(&bench->executable, &bench->arguments, &error)))
        return TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text);
    if (tr_same(bench->asked->json, "-") && !bench->asked->list)
        tr_output_reserve_stdout();
    if (bench->asked->list || options->dry_run || bench->asked->loop > 0)
        options->default_instruments = false;
    if (options->in_process) {
        cases_are_running = true;
        atexit(catch_exit);
    }
    bench->program = (struct program){.executables = &bench->executable,
                                      .arguments = &bench->arguments,
                                      .folder = tr_start_folder(),
                                      .options = options,
                                      .first_call = bench->asked->call,
                                      .harness = bench->asked->harness,
                                      .is_self = !bench->asked->harness};
    tr_catch_interrupts(options->in_process);

    enum fault fault = tr_program_survey(&bench->program, NULL, &error);
    int code = fault ? tr_report_fault(fault, &error) : choose(bench);

    return code != EXIT_PASSED || !bench->asked->matches ? code
           : bench->asked->list                          ? list(&bench->program.results)
           : bench->asked->loop > 0 ? tr_loop_only(&bench->program, bench->asked->loop)
                                    : measure(bench);
}

int tr_bench_run(struct bench_request *request, struct results *results)
{
    struct bench bench = {.asked = request, .earlier = results};
    locale_t before = tr_use_c_locale();
    int code = run(&bench);

    tr_program_take_results(&bench.program, results);
    cases_are_running = false;
    tr_strings_free(&bench.executable);
    tr_strings_free(&bench.arguments);
    tr_restore_interrupts();
    uselocale(before);
    return code;
}

void tr_bench_serve(enum sequel sequel)
{
    int socket = tr_runner_socket();

    if (socket < 0)
        return;

    void *volatile gap = __builtin_alloca(1 + tr_stack_gap(&socket));

    (void)gap;
    tr_on_out_of_memory(EXIT_UNPROVEN);
    tr_serve(&tr_registered_cases, socket, true, sequel);
    exit(EXIT_SUCCESS); /* what follows in main is for the runner alone */
}

static int run_command(void *request, const struct command_line *line)
{
    TR_AUTO(results) results = {0};

    if (line->words.count)
        return TR_REPORT_ERROR(
            EXIT_USAGE,
            "unexpected argument '%s'\n  to pick cases, use --filter, and quote the pattern",
            line->words.items[0]);
    return tr_bench_run(request, &results);
}

static int command(int argc, char **argv)
{
    struct bench_request request;
    struct flag_group groups[TR_BENCH_GROUPS];
    const char *name = argc > 0 ? argv[0] : "bench";
    TR_AUTOFREE char *usage = tr_format(
        "Usage: %s [FLAGS]\n\nRuns this program's benchmarks, each in many fresh processes.\n",
        name);
    TR_AUTOFREE char *closing =
        tr_format("\nExamples:\n"
                  "  %s --filter 'sort/*' --quick\n"
                  "  %s --json new.json && tare compare old.json new.json\n"
                  "  %s --instruments callgrind\n"
                  "  perf record %s --filter sort/8 --loop 5\n"
                  "  gdb --args %s --in-process --filter sort/8\n"
                  "\nExit codes: 0 all ran, 2 bad usage, 3 a case failed or evidence is missing,\n"
                  "130 interrupted.\n",
                  name, name, name, name, name);

    tr_bench_init(&request, groups);

    int code =
        tr_run_command(&(struct command_spec){usage, closing, groups, run_command, false, NULL},
                       &request, argc, argv);

    tr_run_flags_free(&request.flags);
    return code;
}

int tare_main(int argc, char **argv)
{
    tr_bench_serve(NO_SEQUEL);
    tr_command_begin();
    return tr_command_end(command(argc, argv));
}
