/* The command-line parser. getopt_long would keep global state and accept abbreviations, which a
 * later flag could make ambiguous. */
#include "main/flags.h"

#include "base/memory.h"
#include "base/number.h"

#include <string.h>

bool tr_flag_switch(void *field, const char *value, struct error *error)
{
    (void)value;
    (void)error;
    *(bool *)field = true;
    return true;
}

bool tr_flag_text(void *field, const char *value, struct error *error)
{
    *(const char **)field = value;
    return *value || TR_FAIL(error, "the value is empty");
}

bool tr_flag_each(void *field, const char *value, struct error *error)
{
    tr_strings_add(field, value);
    return *value || TR_FAIL(error, "the value is empty");
}

bool tr_flag_list(void *field, const char *value, struct error *error)
{
    struct strings *list = field;
    size_t before = list->count;

    tr_strings_split(list, value, ",");
    return list->count > before || TR_FAIL(error, "the list is empty");
}

bool tr_flag_count(void *field, const char *value, struct error *error)
{
    return (tr_parse_count(value, field) && *(uint64_t *)field > 0) ||
           TR_FAIL(error, "'%s' is not a whole number above 0", value);
}

bool tr_parse_seconds(const char *value, double *seconds)
{
    size_t digits = strcspn(value, "ms");
    const char *unit = value + digits;
    char *number = tr_copy_bytes(value, digits);
    double scale = tr_same(unit, "ms")            ? 1e-3
                   : tr_same(unit, "m")           ? 60
                   : !*unit || tr_same(unit, "s") ? 1
                                                  : 0;
    bool ok =
        scale > 0 && tr_parse_number(number, seconds) && (*seconds *= scale) >= 0 && *seconds < 1e9;

    free(number);
    return ok;
}

bool tr_flag_seconds(void *field, const char *value, struct error *error)
{
    return (tr_parse_seconds(value, field) && *(double *)field > 0) ||
           TR_FAIL(error, "'%s' is not a time above 0, such as 0.5, 200ms or 2m", value);
}

static bool unknown_flag(const struct flag_group *groups, const char *word, struct error *error)
{
    struct strings names = {0};
    const char *bare = word + strspn(word, "-");
    char *name = tr_copy_bytes(bare, strcspn(bare, "="));

    for (; groups->title; groups++)
        for (const struct flag *flag = groups->flags; flag->name; flag++)
            tr_strings_add(&names, flag->name);
    tr_strings_add(&names, "help");

    /* Google Benchmark's flags are often ours with a prefix. */
    const char *stem = name + (tr_starts_with(name, "benchmark_") ? strlen("benchmark_") : 0);
    const char *nearest = tr_nearest(stem, TR_WORDS_OF(names));

    if (nearest)
        tr_error_set(error, "unknown flag '%s': did you mean --%s?", word, nearest);
    else
        tr_error_set(error, "unknown flag '%s': --help lists the flags", word);
    free(name);
    tr_strings_free(&names);
    return false;
}

static const struct flag *find(const struct flag_group *groups, const char *word, void **field)
{
    if (!tr_starts_with(word, "--"))
        return NULL;

    size_t length = strcspn(word + 2, "=");

    for (; groups->title; groups++) {
        for (const struct flag *flag = groups->flags; flag->name; flag++) {
            if (strlen(flag->name) == length && strncmp(flag->name, word + 2, length) == 0) {
                *field = (char *)groups->target + flag->offset;
                return flag;
            }
        }
    }
    return NULL;
}

/* Reads the flag at argv[*at], and moves past its value. */
static bool parse_flag(const struct flag_group *groups, int argc, char **argv, int *at,
                       struct error *error)
{
    void *field = NULL;
    const struct flag *flag = find(groups, argv[*at], &field);
    const char *value = strchr(argv[*at], '=');

    if (!flag)
        return unknown_flag(groups, argv[*at], error);
    if (value && !flag->value)
        return TR_FAIL(error, "--%s takes no value", flag->name);
    if (value)
        value++;
    else if (flag->value && *at + 1 < argc && !tr_starts_with(argv[*at + 1], "--"))
        value = argv[++*at];
    else if (flag->value)
        return TR_FAIL(error, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value);
    return flag->set(field, value, error) || TR_FAIL(error, "--%s: %s", flag->name, error->text);
}

bool tr_flags_parse(const struct flag_group *groups, int argc, char **argv,
                    struct command_line *line, struct error *error)
{
    *line = (struct command_line){0};
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];

        if (tr_same(word, "--"))
            while (++at < argc)
                tr_strings_add(&line->rest, argv[at]);
        else if (tr_same(word, "--help") || tr_same(word, "-h"))
            line->help = true;
        else if (word[0] != '-' || !word[1])
            tr_strings_add(&line->words, word);
        else if (!parse_flag(groups, argc, argv, &at, error))
            return false;
    }
    return true;
}

void tr_command_line_free(struct command_line *line)
{
    tr_strings_free(&line->words);
    tr_strings_free(&line->rest);
}

void tr_flags_help(FILE *stream, const struct flag_group *groups)
{
    for (; groups->title; groups++) {
        fprintf(stream, "\n%s:\n", groups->title);
        for (const struct flag *flag = groups->flags; flag->name; flag++) {
            char usage[64];

            snprintf(usage, sizeof usage, "--%s %s", flag->name, flag->value ? flag->value : "");
            fprintf(stream, "  %-22s %s\n", usage, flag->help);
        }
    }
}
