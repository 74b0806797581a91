/* Defines and checks the flags for commands, and puts the parameters' values in. */
#include "tool/harness/cases.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/self.h"
#include "tool/harness/parse.h"
#include "tool/sides/tree.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_CASES = 10000 };

static bool add_command(void *field, const char *value, struct error *error)
{
    tr_strings_add(field, value);
    return value[strspn(value, " \t\r\n")] || TR_FAIL(error, "the command is empty");
}

/* Gives the placeholder, as "{n}", for the caller to free. */
static char *split_parameter(const char *given, struct strings *values)
{
    size_t length = strcspn(given, "=");

    tr_strings_split(values, given[length] ? given + length + 1 : "", ",");
    return tr_format("{%.*s}", (int)length, given);
}

static bool add_parameter(void *field, const char *value, struct error *error)
{
    TR_AUTO(strings) values = {0};
    struct strings *all = field;
    size_t length = strspn(value, TR_PLAIN_LETTERS "-");

    free(split_parameter(value, &values));
    if (!length || value[length] != '=' || !values.count)
        return TR_FAIL(error, "'%s' is not NAME=LIST, such as level=1,6,9", value);
    for (size_t i = 0; i < all->count; i++)
        if (strncmp(all->items[i], value, length + 1) == 0)
            return TR_FAIL(error, "%.*s is given twice", (int)length, value);
    tr_strings_add(all, value);
    return !tr_starts_with(value, "build=") || TR_FAIL(error, "{build} is the build folder");
}

static bool add_pattern(void *field, const char *value, struct error *error)
{
    struct strings *all = field;
    struct pattern pattern;

    if (!tr_pattern_open(&pattern, value, error))
        return false;

    bool ok = true;

    for (size_t i = 0, length = strlen(pattern.name); ok && i < all->count; i++)
        ok = strncmp(all->items[i], value, length) != 0 || !strchr(":=", all->items[i][length]) ||
             TR_FAIL(error, "%s is given twice", pattern.name);
    tr_pattern_close(&pattern);
    tr_strings_add(all, value);
    return ok;
}

static bool set_input(void *field, const char *value, struct error *error)
{
    if (tr_is_among(value, TR_WORDS("-", "/dev/stdin")) || tr_below("/dev/fd", value))
        return TR_FAIL(error, "every run reads it anew, so name a file, and not %s", value);
    return tr_flag_text(field, value, error);
}

#define AT(member) offsetof(struct command_flags, member)

const struct flag tr_command_flags[] = {
    {"command", "CMD", add_command, AT(commands), "measure this command; may be repeated"},
    {"setup", "CMD", tr_flag_each, AT(setups), "run this once beforehand, untimed"},
    {"prepare", "CMD", tr_flag_each, AT(prepares), "run this before every run, untimed"},
    {"input", "FILE", set_input, AT(input), "the command's standard input (empty)"},
    {"parameter", "NAME=LIST", add_parameter, AT(parameters),
     "a case for each value, in place of {NAME}"},
    {"parse", "NAME=REGEX", add_pattern, AT(patterns),
     "a number in its output; NAME:lower or NAME:higher gates"},
    {"warmup", "N", tr_flag_count, AT(warm_ups), "untimed runs before the first timed one (1)"},
    {0},
};

static bool any_holds(const struct strings *texts, const char *part)
{
    for (size_t i = 0; i < texts->count; i++)
        if (strstr(texts->items[i], part))
            return true;
    return false;
}

bool tr_steps_hold(const struct command_flags *flags, const char *place)
{
    return any_holds(&flags->setups, place) || any_holds(&flags->prepares, place) ||
           (flags->input && strstr(flags->input, place));
}

static bool check_parameters(const struct command_flags *flags, struct error *error)
{
    double cases = (double)flags->commands.count;
    bool ok = true;

    for (size_t i = 0; ok && i < flags->parameters.count; i++) {
        TR_AUTO(strings) values = {0};
        TR_AUTOFREE char *place = split_parameter(flags->parameters.items[i], &values);

        ok = any_holds(&flags->commands, place) || tr_steps_hold(flags, place) ||
             TR_FAIL(error, "no command has %s, which --parameter or .tare-gate names", place);
        cases *= (double)values.count;
    }
    return ok && (cases <= MOST_CASES ||
                  TR_FAIL(error, "--parameter: that makes over %d cases", MOST_CASES));
}

static void add_each(struct strings *words, const char *flag, const struct strings *values)
{
    for (size_t i = 0; i < values->count; i++)
        tr_strings_addf(words, "--%s=%s", flag, values->items[i]);
}

bool tr_harness_words(const struct command_flags *flags, const struct run_options *options,
                      struct strings *words, struct error *error)
{
    const struct strings lists[] = {flags->setups, flags->prepares};
    size_t count = flags->commands.count;
    TR_AUTO(strings) unwanted = {0};

    if (!count)
        return !(flags->setups.count || flags->prepares.count || flags->patterns.count ||
                 flags->parameters.count || flags->input || flags->warm_ups) ||
               TR_FAIL(error, "--setup, --prepare, --input, --parameter, --parse and --warmup "
                              "need a --command");
    if (options->cold || options->thread_scope)
        return TR_FAIL(error, "%s is for a benchmark's own cases, and not for a command",
                       options->cold ? "--cold" : "--scope thread");
    for (size_t i = 0; i < TR_COUNT(lists); i++)
        if (lists[i].count > 1 && lists[i].count != count)
            return TR_FAIL(error,
                           "--%s is given %zu times, for %zu command%s\n"
                           "  give it once, or once for each; && joins two steps",
                           i ? "prepare" : "setup", lists[i].count, count, count > 1 ? "s" : "");
    if (!check_parameters(flags, error) || !tr_own_command(words, &unwanted, error))
        return false;
    tr_strings_add(words, TR_HARNESS_FLAG);
    add_each(words, "command", &flags->commands);
    add_each(words, "setup", &flags->setups);
    add_each(words, "prepare", &flags->prepares);
    add_each(words, "parameter", &flags->parameters);
    add_each(words, "parse", &flags->patterns);
    if (flags->input)
        tr_strings_addf(words, "--input=%s", flags->input);
    tr_strings_addf(words, "--warmup=%" PRIu64, flags->warm_ups ? flags->warm_ups : 1);
    return true;
}

void tr_command_flags_free(struct command_flags *flags)
{
    tr_strings_free(&flags->commands);
    tr_strings_free(&flags->parameters);
    tr_strings_free(&flags->patterns);
    tr_strings_free(&flags->setups);
    tr_strings_free(&flags->prepares);
}

static char *one_for(const struct strings *list, size_t command)
{
    return list->count ? tr_copy(list->items[command % list->count]) : NULL;
}

/* Says whether the text, which may be NULL, had the placeholder. */
static bool fill(char **text, const char *place, const char *value)
{
    char *before = *text;

    if (!before || !strstr(before, place))
        return false;
    *text = tr_replaced(before, place, value);
    free(before);
    return true;
}

/* `row` counts through the values, the last parameter's fastest. False if it only repeats an
 * earlier row, as it differs in a parameter that this command lacks. */
static bool fill_case(struct command_case *the_case, const struct strings *parameters, size_t row,
                      size_t rows)
{
    TR_AUTO(text) unnamed = {0};
    bool is_new = true;

    for (size_t i = 0; i < parameters->count; i++) {
        TR_AUTO(strings) values = {0};
        TR_AUTOFREE char *place = split_parameter(parameters->items[i], &values);
        size_t at = row / (rows /= values.count) % values.count;
        const char *value = values.items[at];
        int length = (int)strlen(place) - 2;
        bool named = fill(&the_case->command, place, value), used = named;

        used |= fill(&the_case->setup, place, value);
        used |= fill(&the_case->prepare, place, value);
        used |= fill(&the_case->input, place, value);
        if (used) {
            tr_strings_addf(&the_case->values, "%.*s", length, place + 1);
            tr_strings_add(&the_case->values, value);
        }
        if (used && !named)
            tr_text_addf(&unnamed, " (%.*s=%s)", length, place + 1, value);
        is_new &= used || at == 0;
    }
    the_case->name = tr_format("%s%s", the_case->command, unnamed.data ? unnamed.data : "");
    return is_new;
}

static void free_case(struct command_case *the_case)
{
    free(the_case->name);
    free(the_case->command);
    free(the_case->setup);
    free(the_case->prepare);
    free(the_case->input);
    tr_strings_free(&the_case->values);
}

static size_t count_rows(const struct strings *parameters)
{
    size_t rows = 1;

    for (size_t i = 0; i < parameters->count; i++) {
        TR_AUTO(strings) values = {0};

        free(split_parameter(parameters->items[i], &values));
        rows *= values.count;
    }
    return rows;
}

/* A second case of one name is "NAME #2". */
static void make_unique(struct index *names, struct command_case *the_case)
{
    TR_AUTOFREE char *name = the_case->name;

    the_case->name = tr_copy(name);
    for (size_t copy = 2; tr_index_add(names, the_case->name, 0) != TR_ABSENT; copy++) {
        free(the_case->name);
        the_case->name = tr_format("%s #%zu", name, copy);
    }
}

struct command_case *tr_command_cases(const struct command_flags *flags, size_t *count)
{
    struct command_case *cases = NULL;
    TR_AUTO(index) names = {0};
    size_t rows = count_rows(&flags->parameters);

    *count = 0;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < flags->commands.count; i++) {
            struct command_case one = {.command = tr_copy(flags->commands.items[i]),
                                       .family = flags->commands.items[i],
                                       .setup = one_for(&flags->setups, i),
                                       .prepare = one_for(&flags->prepares, i),
                                       .input = tr_copy(flags->input)};

            if (fill_case(&one, &flags->parameters, row, rows)) {
                make_unique(&names, &one);
                *TR_PUSH(cases, *count) = one;
            } else {
                free_case(&one);
            }
        }
    }
    return cases;
}

static bool has_values_of(const struct command_case *the_case, const struct command_case *other)
{
    const struct strings *own = &the_case->values, *wanted = &other->values;
    size_t found = 0;

    for (size_t i = 0; i < own->count && found < wanted->count; i += 2)
        if (tr_same(own->items[i], wanted->items[found]) &&
            tr_same(own->items[i + 1], wanted->items[found + 1]))
            found += 2;
    return found == wanted->count;
}

size_t tr_command_baseline(const struct command_case *cases, size_t count, size_t at)
{
    for (size_t i = at + 1; count > 1 && cases[1].family != cases->family && i-- > 0;)
        if (cases[i].family == cases->family && has_values_of(&cases[at], &cases[i]))
            return i;
    return 0;
}

void tr_command_cases_free(struct command_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free_case(&cases[i]);
    free(cases);
}
