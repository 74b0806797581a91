/* Takes the flags that are the layer's or tare's out of a command line, and leaves the suite's. */
#include "gbench/command_line.h"

#include "base/memory.h"
#include "gbench/flags.h"
#include "main/command.h"

#include <string.h>

static char *program;
static struct command_line tares;

const char *tare_gbench_program(void)
{
    return program ? program : "bench";
}

void tr_gb_start_request(struct bench_request *request)
{
    struct flag_group groups[TR_BENCH_GROUPS];
    struct error error;

    tr_bench_init(request, groups);
    if (!tr_flags_apply(groups, &tares, &error))
        exit(TR_REPORT_ERROR(EXIT_USAGE, "%s", error.text));
}

void tare_gbench_help(void)
{
    struct bench_request request;
    struct flag_group groups[TR_BENCH_GROUPS];

    tr_bench_init(&request, groups);
    printf("Usage: %s [FLAGS]\n\nRuns this program's benchmarks, each in many fresh processes.\n",
           tare_gbench_program());
    tr_flags_help(stdout, groups);
    tr_gb_print_flags();
}

/* Gives how many words it took. */
static int take_tares(const char *word, const char *next)
{
    struct bench_request request;
    struct flag_group groups[TR_BENCH_GROUPS];

    tr_bench_init(&request, groups);

    const struct flag *flag =
        tr_starts_with(word, "--") ? tr_flag_find(groups, word + 2, NULL) : NULL;
    bool apart = flag && flag->value && !strchr(word, '=') && next && !tr_starts_with(next, "--");

    if (flag)
        tr_strings_addf(&tares.flags, "%s%s%s", word + 2, apart ? "=" : "", apart ? next : "");
    return (flag != NULL) + apart;
}

/* Under `tare diff`, a --seed can only be the suite's own. So is all that follows a --. */
void tare_gbench_initialize(int *argc, char **argv, void (*help)(void))
{
    bool has_tares = !tr_gb_is_worker() || getenv(OWN_RUNNER), ended = false;
    int kept = 1;

    if (!argc || *argc < 1 || !argv)
        return;
    tr_replace(&program, argv[0]);
    tr_gb_share_flags();
    for (int i = 1, taken; i < *argc; i += taken) {
        if (!ended && (tr_same(argv[i], "--help") || tr_same(argv[i], "-h"))) {
            (help ? help : tare_gbench_help)();
            exit(EXIT_SUCCESS);
        }
        taken = !ended && tr_gb_take_flag(argv[i]);
        if (!taken && !ended && has_tares)
            taken = tr_same(argv[i], "--")
                        ? (ended = true)
                        : take_tares(argv[i], i + 1 < *argc ? argv[i + 1] : NULL);
        if (!taken) {
            argv[kept++] = argv[i];
            taken = 1;
        }
    }
    if (kept < *argc)
        argv[kept] = NULL;
    *argc = kept;
    tr_gb_share_flags();
}

bool tare_gbench_report_unknown(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        tr_say("unknown argument '%s'%s", argv[i],
               i + 1 == argc ? "\n  --help lists the flags" : "");
    return argc > 1;
}
