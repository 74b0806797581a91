/* Keeps and checks Google Benchmark's flags. */
#include "gbench/flags.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "main/command.h"
#include "protocol/channel.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char prefix[] = "--benchmark_";

static const char own_table[] = "the table is tare's own";

static struct google_flag {
    const char *name, *placeholder; /* a switch has no placeholder */
    const char *help;
    bool idle; /* it has no effect, and the help says why */
    char *value;
} flags[] = {
    {"list_tests", .help = "print the cases' names, and run nothing"},
    {"filter", "REGEX", .help = "only cases that match; after a -, those that don't"},
    {"min_time", "0.5s|100x", .help = "as --time, or the iterations in each call of a body"},
    {"repetitions", "N", .help = "rows for each case, each from processes of its own"},
    {"report_aggregates_only", .help = "of those rows, keep the mean, median, stddev and cv"},
    {"dry_run", .help = "as --dry-run"},
    {"out", "FILE", .help = "write the rows there, as Google Benchmark's JSON"},
    {"out_format", "json", .help = "the one format of that file"},
    {"format", "console|json", .help = "print tare's table, or that JSON"},
    {"time_unit", "ns|us|ms|s", .help = "for the rows"},
    {"context", "KEY=VALUE,...", .help = "add to that JSON's context"},
    {"perf_counters", "LIST", .help = "as --events"},
    {"min_warmup_time", "SECONDS", .help = "tare warms each case up until it settles", true},
    {"enable_random_interleaving", .help = "cases always take turns", true},
    {"display_aggregates_only", .help = own_table, true},
    {"counters_tabular", .help = own_table, true},
    {"color", "WHEN", .help = own_table, true},
    {"v", "LEVEL", .help = "tare has no verbose log", true},
};

static void (*share_flags)(void);

static const char *const units[TARE_GBENCH_UNITS] = {"ns", "us", "ms", "s"};

static struct google_flag *flag_named(const char *word)
{
    for (size_t i = 0; i < TR_COUNT(flags); i++)
        if (tr_starts_with(word, flags[i].name) && strchr("=", word[strlen(flags[i].name)]))
            return &flags[i];
    return NULL;
}

static const char *prefix_of(const struct google_flag *flag)
{
    return tr_same(flag->name, "v") ? "--" : prefix;
}

bool tare_gbench_share_flags_by(void (*share)(void))
{
    (share_flags = share)();
    return true;
}

void tr_gb_share_flags(void)
{
    if (share_flags)
        share_flags();
}

bool tr_gb_is_worker(void)
{
    return getenv(TR_WORKER_VARIABLE);
}

void tare_gbench_note(const char *what, const char *why)
{
    if (!tr_gb_is_worker())
        tr_say("%s has no effect: %s", what, why);
}

void tare_gbench_set_flag(const char *name, const char *value)
{
    struct google_flag *flag = flag_named(name);
    char *copy = tr_copy(value);

    free(flag->value);
    flag->value = copy;
}

/* Each flag has a variable, such as BENCHMARK_FILTER, that stands in for it. */
const char *tare_gbench_flag(const char *name)
{
    if (flag_named(name)->value)
        return flag_named(name)->value;

    TR_AUTOFREE char *variable = tr_format("BENCHMARK_%s", name);

    for (char *at = variable; *at; at++)
        *at = (char)toupper((unsigned char)*at);

    const char *value = getenv(variable);

    return value ? value : "";
}

bool tare_gbench_is_on(const char *name)
{
    static const char *const off[] = {"", "0", "f", "n", "no", "off", "false"};

    for (size_t i = 0; i < TR_COUNT(off); i++)
        if (strcasecmp(tare_gbench_flag(name), off[i]) == 0)
            return false;
    return true;
}

/* A number that may be followed by `suffix`, or -1. */
static double number_in(const char *name, char suffix)
{
    const char *text = tare_gbench_flag(name);
    size_t length = strlen(text);
    TR_AUTOFREE char *digits = tr_copy_bytes(text, length - (length && text[length - 1] == suffix));
    double value;

    if (!tr_parse_number(digits, &value))
        value = -1;
    return value;
}

static int64_t count_in(const char *name, char suffix, double most)
{
    double number = number_in(name, suffix);

    return number >= 1 && number <= most && number == (double)(int64_t)number ? (int64_t)number : 0;
}

/* No time at all is the shortest run. */
double tr_gb_min_seconds(void)
{
    double seconds = number_in("min_time", 's');

    return seconds < 0 ? 0 : seconds < 1e-3 ? 1e-3 : seconds;
}

int64_t tr_gb_min_iterations(void)
{
    return strchr(tare_gbench_flag("min_time"), 'x') ? count_in("min_time", 'x', 1e12) : 0;
}

int tr_gb_repetitions(void)
{
    return (int)count_in("repetitions", '\0', 1e5);
}

int tare_gbench_default_unit(void)
{
    for (int unit = 0; unit < TARE_GBENCH_UNITS; unit++)
        if (tr_same(tare_gbench_flag("time_unit"), units[unit]))
            return unit;
    return 0;
}

const char *tare_gbench_unit_name(int unit)
{
    return units[unit];
}

double tare_gbench_units_a_second(int unit)
{
    return (const double[]){1e9, 1e6, 1e3, 1}[unit];
}

static void check(const char *name, bool holds, const char *cure)
{
    if (*tare_gbench_flag(name) && !holds)
        exit(TR_REPORT_ERROR(EXIT_USAGE, "%s%s: can't use '%s'\n  %s", prefix, name,
                             tare_gbench_flag(name), cure));
}

void tr_gb_check_flags(void)
{
    static const char formats[] = "use json; for CSV, use --json FILE and then `tare export`";
    const char *format = tare_gbench_flag("format");

    check("min_time", tr_gb_min_seconds() > 0 || tr_gb_min_iterations(),
          "give seconds, as in 0.5s, or iterations, as in 100x");
    check("repetitions", tr_gb_repetitions(), "give a count from 1 to 100000");
    check("time_unit", tr_same(tare_gbench_flag("time_unit"), units[tare_gbench_default_unit()]),
          "give ns, us, ms or s");
    check("format", tr_same(format, "console") || tr_same(format, "json"), formats);
    check("out_format", tr_same(tare_gbench_flag("out_format"), "json"), formats);
    for (size_t i = 0; i < TR_COUNT(flags); i++) {
        TR_AUTOFREE char *name = tr_format("%s%s", prefix_of(&flags[i]), flags[i].name);

        if (flags[i].idle && tare_gbench_is_on(flags[i].name))
            tare_gbench_note(name, flags[i].help);
    }
}

void tr_gb_print_flags(void)
{
    puts("\nGoogle Benchmark's flags:");
    for (const struct google_flag *flag = flags; flag < flags + TR_COUNT(flags); flag++) {
        int width = printf("  %s%s%s%s", prefix_of(flag), flag->name, flag->placeholder ? "=" : "",
                           flag->placeholder ? flag->placeholder : "");

        printf("%*s%s%s\n", 43 - width, "", flag->idle ? "no effect: " : "", flag->help);
    }
}

bool tr_gb_take_flag(const char *word)
{
    const char *name = tr_starts_with(word, prefix)   ? word + strlen(prefix)
                       : tr_starts_with(word, "--v=") ? word + 2
                                                      : "";
    const char *equals = strchr(name, '=');
    struct google_flag *flag = flag_named(name);

    if (flag && !equals && flag->placeholder)
        exit(TR_REPORT_ERROR(EXIT_USAGE, "%s needs a value: %s=%s", word, word, flag->placeholder));
    if (flag)
        tare_gbench_set_flag(flag->name, equals ? equals + 1 : "true");
    return flag != NULL;
}
