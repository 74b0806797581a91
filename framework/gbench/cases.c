/* Keeps the families, names and filters their cases, and registers those with tare. */
#include "gbench/cases.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "gbench/body.h"
#include "gbench/flags.h"
#include "main/command.h"
#include "registry/axis.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <regex.h>
#include <string.h>

static struct tare_gbench_family **families;
static struct google_case *cases;
static size_t family_count, case_count;

static struct {
    const struct tare_gbench_family *family;
    regex_t filter;
    bool negated;
    json_t *namesakes; /* how many cases have had each name, in all lists so far */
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
    *TR_PUSH(families, family_count) = family;
}

/* With a point, whatever the locale. */
static char *seconds_part(const char *key, double seconds)
{
    locale_t before = tr_use_c_locale();
    char *part = seconds > 0 && isfinite(seconds) ? tr_format("%s:%.3f", key, seconds) : NULL;

    uselocale(before);
    return part;
}

static char *count_part(const char *key, int64_t count)
{
    return count ? tr_format("%s:%" PRId64, key, count) : NULL;
}

static const char *arg_name(const struct tare_gbench_family *family, size_t index)
{
    return index < family->arg_name_count ? family->arg_names[index] : "";
}

char *tr_gb_join_name(const struct google_case *the_case, unsigned parts)
{
    struct text name = {0};

    for (int i = 0; i < NAME_PARTS; i++)
        if (parts >> i & 1 && the_case->parts[i])
            tr_text_add_item(&name, "/", "%s", the_case->parts[i]);
    return tr_text_take(&name);
}

static void name_case(struct google_case *the_case)
{
    const struct tare_gbench_family *family = the_case->family;
    struct text args = {0}, clocks = {0};

    for (size_t i = 0; i < the_case->arg_count; i++)
        tr_text_add_item(&args, "/", "%s%s%" PRId64, arg_name(family, i),
                         *arg_name(family, i) ? ":" : "", the_case->args[i]);
    if (family->process_time)
        tr_text_add(&clocks, "process_time");
    if (family->manual_time || family->real_time)
        tr_text_add_item(&clocks, "/", "%s_time", family->manual_time ? "manual" : "real");

    char *parts[NAME_PARTS] = {tr_copy(family->name),
                               args.data,
                               seconds_part("min_time", family->min_time),
                               seconds_part("min_warmup_time", family->min_warmup_time),
                               count_part("iterations", family->iterations),
                               count_part("repeats", family->repetitions),
                               clocks.data,
                               count_part("threads", the_case->threads)};

    memcpy(the_case->parts, parts, sizeof parts);
    the_case->name = tr_gb_join_name(the_case, ~0U);
}

static void free_case(struct google_case *the_case)
{
    for (int i = 0; i < NAME_PARTS; i++)
        free(the_case->parts[i]);
    free(the_case->name);
    free(the_case->unique);
}

/* As tare names them when it reads Google Benchmark's JSON. */
static char *unique_name(const char *name)
{
    json_int_t number = json_integer_value(json_object_get(listing.namesakes, name)) + 1;

    json_object_set_new_nocheck(listing.namesakes, name, json_integer(number));
    return number > 1 ? tr_format("%s#%lld", name, (long long)number) : tr_copy(name);
}

void tare_gbench_add_case(const int64_t *args, size_t count, int threads)
{
    struct google_case added = {listing.family, .args = args, .arg_count = count,
                                .threads = threads};
    const struct google_case *last = case_count ? &cases[case_count - 1] : NULL;

    name_case(&added);
    if (tr_starts_with(added.name, "DISABLED_") ||
        (regexec(&listing.filter, added.name, 0, NULL, 0) == 0) == listing.negated) {
        free_case(&added);
        return;
    }
    if (last) {
        added.family_index = last->family_index + (last->family != added.family);
        added.index = last->family == added.family ? last->index + 1 : 0;
    }
    added.unique = unique_name(added.name);
    *TR_PUSH(cases, case_count) = added;
}

const struct google_case *tr_gb_list_cases(const char *filter, size_t *count)
{
    char cause[200];

    listing.negated = *filter == '-';

    int fault = regcomp(&listing.filter,
                        *filter && !tr_same(filter, "all") ? filter + listing.negated : "^",
                        REG_EXTENDED | REG_NOSUB);

    if (fault) {
        regerror(fault, &listing.filter, cause, sizeof cause);
        exit(TR_REPORT_ERROR(EXIT_USAGE, "--benchmark_filter: '%s' is no regular expression: %s",
                             filter, cause));
    }
    while (case_count)
        free_case(&cases[--case_count]);
    listing.namesakes = listing.namesakes ? listing.namesakes : json_object();
    for (size_t i = 0; i < family_count; i++) {
        listing.family = families[i];
        families[i]->list(families[i]->owner);
    }
    regfree(&listing.filter);
    *count = case_count;
    return cases;
}

int64_t tr_gb_iterations_of(const struct google_case *the_case)
{
    const struct tare_gbench_family *family = the_case->family;

    return family->iterations ? family->iterations : family->min_time ? 0 : tr_gb_min_iterations();
}

double tr_gb_seconds_of(const struct google_case *the_case)
{
    return the_case->family->min_time ? the_case->family->min_time : tr_gb_min_seconds();
}

int tr_gb_repetitions_of(const struct google_case *the_case)
{
    int count = the_case->family->repetitions ? the_case->family->repetitions : tr_gb_repetitions();

    return count > 1 ? count : 1;
}

/* The settings are an axis too, so that only cases which share them form a sweep. */
static const tare_axis *axes_of(const struct google_case *the_case)
{
    TR_AUTOFREE char *settings =
        tr_gb_join_name(the_case, ~(FUNCTION_PART | ARGS_PART | THREADS_PART));
    const tare_axis *axes[TR_MOST_AXES];
    size_t count = 0;

    for (; count < the_case->arg_count && count < TR_MOST_AXES - 2; count++)
        axes[count] = tare_axis_ints(arg_name(the_case->family, count), &the_case->args[count], 1);
    if (*settings)
        axes[count++] = TARE_STRINGS(NULL, settings);
    if (the_case->threads)
        axes[count++] = TARE_THREADS(the_case->threads);
    return count ? tare_axis_product(axes, count) : NULL;
}

/* A namesake with no arguments is a family of its own, as "#2" can't follow a family's name. */
void tr_gb_register(const struct google_case *the_case)
{
    const struct tare_gbench_family *family = the_case->family;

    tare_register(&(struct tare_case){
        .size = sizeof(struct tare_case),
        .name = tr_same(the_case->name, family->name) ? the_case->unique : family->name,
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
        .time = tr_gb_seconds_of(the_case),
        .iterations = (uint64_t)tr_gb_iterations_of(the_case),
        .once = tr_gb_iterations_of(the_case) > 0});
}
