/* Keeps the families, names and filters their cases, and registers those with tare. */
#include "cases.h"

#include "body.h"
#include "flags.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 16 }; /* tare's limit */

static struct tare_gbench_family **families;
static struct google_case *cases;
static size_t family_count, case_count;

static struct {
    const struct tare_gbench_family *family;
    regex_t filter;
    bool negated, is_suites;
    json_t *namesakes; /* how many cases have each name */
} listing;

void tare_gbench_clear(void)
{
    for (size_t i = 0; i < family_count; i++)
        families[i]->destroy(families[i]->owner);
    family_count = 0;
}

/* A fixture's destructor runs as the program ends. */
void tare_gbench_add_family(struct tare_gbench_family *family)
{
    if (!families)
        atexit(tare_gbench_clear);
    *PUSH(families, family_count) = family;
}

size_t tare_gbench_range(int64_t first, int64_t last, int factor, int64_t *values)
{
    int64_t powers[64] = {1};
    size_t count = 0;
    int power_count = 1;

    if (first > last || factor < 2)
        return 0;
    while (!__builtin_mul_overflow(powers[power_count - 1], factor, &powers[power_count]))
        power_count++;
    values[count++] = first;
    for (int i = -power_count; i <= power_count; i++) {
        int64_t value = i < 0 ? -powers[-i - 1] : i > 0 ? powers[i - 1] : 0;

        if (value > first && value < last)
            values[count++] = value;
    }
    if (last > first)
        values[count++] = last;
    return count;
}

/* With a point, whatever the locale. */
static void put_seconds(FILE *name, const char *key, double seconds)
{
    char number[400];
    int length = snprintf(number, sizeof number, "%.3f", seconds);

    if (seconds > 0 && isfinite(seconds))
        fprintf(name, "/%s:%.*s.%s", key, (int)strspn(number, "0123456789"), number,
                number + length - 3);
}

static void put_settings(FILE *name, const struct tare_gbench_family *family, int threads)
{
    put_seconds(name, "min_time", family->min_time);
    put_seconds(name, "min_warmup_time", family->min_warmup_time);
    if (family->iterations)
        fprintf(name, "/iterations:%" PRId64, family->iterations);
    if (family->repetitions)
        fprintf(name, "/repeats:%d", family->repetitions);
    if (family->process_time)
        fputs("/process_time", name);
    if (family->manual_time || family->real_time)
        fputs(family->manual_time ? "/manual_time" : "/real_time", name);
    if (threads)
        fprintf(name, "/threads:%d", threads);
}

static const char *arg_name(const struct tare_gbench_family *family, size_t index)
{
    return index < family->arg_name_count ? family->arg_names[index] : "";
}

static void name_case(struct google_case *the_case)
{
    const struct tare_gbench_family *family = the_case->family;
    size_t length;
    FILE *name = tr_gb_checked(open_memstream(&the_case->name, &length));

    fputs(family->name, name);
    for (size_t i = 0; i < the_case->arg_count; i++)
        fprintf(name, "/%s%s%" PRId64, arg_name(family, i), *arg_name(family, i) ? ":" : "",
                the_case->args[i]);

    long settings = ftell(name);

    put_settings(name, family, the_case->threads);
    fclose(name);
    the_case->settings = the_case->name + settings;
}

/* As tare names them when it reads Google Benchmark's JSON. */
static char *unique_name(const char *name)
{
    json_int_t number = json_integer_value(json_object_get(listing.namesakes, name)) + 1;

    json_object_set_new_nocheck(listing.namesakes, name, json_integer(number));
    return number > 1 ? tr_gb_format("%s#%lld", name, (long long)number) : tr_gb_format("%s", name);
}

void tare_gbench_add_case(const int64_t *args, size_t count, int threads)
{
    struct google_case added = {listing.family, .args = args, .arg_count = count,
                                .threads = threads};
    const struct google_case *last = case_count ? &cases[case_count - 1] : NULL;

    name_case(&added);
    added.left_out = (regexec(&listing.filter, added.name, 0, NULL, 0) == 0) == listing.negated;
    if (strncmp(added.name, "DISABLED_", strlen("DISABLED_")) == 0 ||
        (added.left_out && !(listing.is_suites && tr_gb_is_run_by_tare()))) {
        free(added.name);
        return;
    }
    if (last) {
        added.family_index = last->family_index + (last->family != added.family);
        added.index = last->family == added.family ? last->index + 1 : 0;
    }
    added.unique = unique_name(added.name);
    *PUSH(cases, case_count) = added;
}

void tare_gbench_set_filter(const char *filter)
{
    listing.is_suites |= !tr_gb_same(filter, tare_gbench_flag("filter"));
    tare_gbench_set_flag("filter", filter);
}

const struct google_case *tr_gb_list_cases(size_t *count)
{
    const char *filter = tare_gbench_flag("filter");
    char cause[200];

    listing.negated = *filter == '-';

    int fault = regcomp(&listing.filter,
                        *filter && !tr_gb_same(filter, "all") ? filter + listing.negated : "^",
                        REG_EXTENDED | REG_NOSUB);

    if (fault) {
        regerror(fault, &listing.filter, cause, sizeof cause);
        tr_gb_quit(EXIT_USAGE, "--benchmark_filter: '%s' is no regular expression: %s", filter,
                   cause);
    }
    listing.namesakes = tr_gb_checked(json_object());
    for (size_t i = 0; i < family_count; i++) {
        listing.family = families[i];
        families[i]->list(families[i]->owner);
    }
    json_decref(listing.namesakes);
    regfree(&listing.filter);
    *count = case_count;
    return cases;
}

int64_t tr_gb_iterations_of(const struct google_case *the_case)
{
    const struct tare_gbench_family *family = the_case->family;

    return family->iterations ? family->iterations : family->min_time ? 0 : tr_gb_min_iterations();
}

int tr_gb_repetitions_of(const struct google_case *the_case)
{
    int count = the_case->family->repetitions ? the_case->family->repetitions : tr_gb_repetitions();

    return count > 1 ? count : 1;
}

/* The settings are an axis too, so that only cases which share them form a sweep. */
static const tare_axis *axes_of(const struct google_case *the_case)
{
    const char *threads = strstr(the_case->settings, "/threads:");
    int length =
        (int)(threads ? (size_t)(threads - the_case->settings) : strlen(the_case->settings));
    const tare_axis *axes[MOST_AXES];
    size_t count = 0;

    for (; count < the_case->arg_count && count < MOST_AXES - 2; count++)
        axes[count] = tare_axis_ints(arg_name(the_case->family, count), &the_case->args[count], 1);
    if (length) {
        char *settings = tr_gb_format("%.*s", length - 1, the_case->settings + 1);

        axes[count++] = TARE_STRINGS(NULL, settings);
        free(settings);
    }
    if (threads)
        axes[count++] = TARE_THREADS(the_case->threads);
    return count ? tare_axis_product(axes, count) : NULL;
}

/* A namesake with no arguments is a family of its own, as "#2" can't follow a family's name. */
void tr_gb_register(const struct google_case *the_case)
{
    const struct tare_gbench_family *family = the_case->family;

    tare_register(&(struct tare_case){
        .size = sizeof(struct tare_case),
        .name = tr_gb_same(the_case->name, family->name) ? the_case->unique : family->name,
        .whole_name = the_case->unique,
        .file = family->file,
        .line = family->line,
        .compiler = family->compiler,
        .flags = family->flags,
        .body = tr_gb_run_body,
        .setup = tr_gb_open_body,
        .teardown = tr_gb_close_body,
        .args = axes_of(the_case),
        .user = the_case,
        .time = family->min_time ? family->min_time : tr_gb_min_seconds(),
        .iterations = (uint64_t)tr_gb_iterations_of(the_case),
        .once = tr_gb_iterations_of(the_case) > 0});
}
