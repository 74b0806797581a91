/* Takes the flags that are the layer's or tare's out of a command line, and leaves the suite's. */
#include "command_line.h"

#include "flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Those of tare_main. A test holds these lists to its --help. */
static const char *const switches[] = {"list",    "dry-run", "in-process", "profile",
                                       "version", "cold",    "quick"};
static const char *const valued[] = {"json",   "loop",       "filter",      "exclude",   "tag",
                                     "shard",  "time",       "patience",    "processes", "samples",
                                     "seed",   "cpu",        "instruments", "events",    "scope",
                                     "plugin", "iterations", "timeout"};

static char *program;
static char **handed; /* each is --NAME or --NAME=VALUE */
static size_t handed_count;

const char *tr_gb_program(void)
{
    return program ? program : "bench";
}

const char *tr_gb_given(const char *name)
{
    for (size_t i = handed_count; i-- > 0;) {
        const char *rest = tr_gb_after(handed[i] + 2, name);

        if (rest)
            return rest + (*rest == '=');
    }
    return NULL;
}

void tr_gb_give(const char *name, const char *value)
{
    char *word = tr_gb_format("--%s%s%s", name, value ? "=" : "", value ? value : "");

    *PUSH(handed, handed_count) = word;
}

int tr_gb_run_tare(void)
{
    char **words = tr_gb_checked(calloc(handed_count + 2, sizeof *words));

    words[0] = (char *)tr_gb_program();
    for (size_t i = 0; i < handed_count; i++)
        words[i + 1] = handed[i];
    setenv(OWN_RUNNER, "1", 1);

    int code = tare_main((int)handed_count + 1, words);

    unsetenv(OWN_RUNNER);
    free(words);
    return code;
}

void tare_gbench_help(void)
{
    tr_gb_give("help", NULL);
    tr_gb_run_tare();
    tr_gb_print_flags();
}

static bool is_among(const char *word, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tr_gb_after(word, names[i]))
            return true;
    return false;
}

/* Gives how many words it took. */
static int take_tares(const char *word, const char *next)
{
    const char *name = strncmp(word, "--", 2) == 0 ? word + 2 : "";
    bool has_value = is_among(name, valued, COUNT(valued));
    const char *value = has_value && !strchr(name, '=') ? next : NULL;

    if (!has_value && !is_among(name, switches, COUNT(switches)))
        return 0;
    tr_gb_give(name, value);
    return value ? 2 : 1;
}

/* Under `tare diff`, a --seed can only be the suite's own. So is all that follows a --. */
void tare_gbench_initialize(int *argc, char **argv, void (*help)(void))
{
    bool has_tares = !tr_gb_is_run_by_tare(), ended = false;
    int kept = 1;

    if (!argc || *argc < 1 || !argv)
        return;
    free(program);
    program = tr_gb_format("%s", argv[0]);
    for (int i = 1, taken; i < *argc; i += taken) {
        if (!ended && (tr_gb_same(argv[i], "--help") || tr_gb_same(argv[i], "-h"))) {
            (help ? help : tare_gbench_help)();
            exit(EXIT_SUCCESS);
        }
        taken = !ended && tr_gb_take_flag(argv[i]);
        if (!taken && !ended && has_tares)
            taken = tr_gb_same(argv[i], "--")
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
}

bool tare_gbench_report_unknown(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        fprintf(stderr, "tare: unknown argument '%s'\n", argv[i]);
    if (argc > 1)
        fputs("  --help lists the flags\n", stderr);
    return argc > 1;
}
