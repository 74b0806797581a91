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
    TR_AUTOFREE char *number = tr_copy_bytes(value, digits);
    double scale = tr_same(unit, "ms")            ? 1e-3
                   : tr_same(unit, "m")           ? 60
                   : !*unit || tr_same(unit, "s") ? 1
                                                  : 0;

    return scale > 0 && tr_parse_number(number, seconds) && (*seconds *= scale) >= 0 &&
           *seconds < 1e9;
}

bool tr_flag_seconds(void *field, const char *value, struct error *error)
{
    return (tr_parse_seconds(value, field) && *(double *)field > 0) ||
           TR_FAIL(error, "'%s' is not a time above 0, such as 0.5, 200ms or 2m", value);
}

static bool unknown_flag(const struct flag_group *groups, const char *word, struct error *error)
{
    TR_AUTO(strings) names = {0};
    const char *bare = word + strspn(word, "-");
    TR_AUTOFREE char *name = tr_copy_bytes(bare, strcspn(bare, "="));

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
    return false;
}

const struct flag *tr_flag_find(const struct flag_group *groups, const char *given, void **field)
{
    size_t length = strcspn(given, "=");

    for (; groups->title; groups++) {
        for (const struct flag *flag = groups->flags; flag->name; flag++) {
            if (strlen(flag->name) != length || strncmp(flag->name, given, length) != 0)
                continue;
            if (field)
                *field = (char *)groups->target + flag->offset;
            return flag;
        }
    }
    return NULL;
}

bool tr_flag_set(const struct flag_group *groups, const char *given, struct error *error)
{
    void *field = NULL;
    const struct flag *flag = tr_flag_find(groups, given, &field);
    const char *equals = strchr(given, '=');

    if (!flag)
        return true;
    if (equals && !flag->value)
        return TR_FAIL(error, "--%s takes no value", flag->name);
    if (!equals && flag->value)
        return TR_FAIL(error, "--%s needs a value: --%s %s", flag->name, flag->name, flag->value);
    return flag->set(field, equals ? equals + 1 : NULL, error) ||
           TR_FAIL(error, "--%s: %s", flag->name, error->text);
}

bool tr_flags_read(const struct flag_group *groups, int argc, char **argv,
                   struct command_line *line, struct error *error)
{
    *line = (struct command_line){0};
    for (int at = 1; at < argc; at++) {
        const char *word = argv[at];
        const struct flag *flag =
            tr_starts_with(word, "--") ? tr_flag_find(groups, word + 2, NULL) : NULL;

        if (tr_same(word, "--"))
            while (++at < argc)
                tr_strings_add(&line->rest, argv[at]);
        else if (tr_same(word, "--help") || tr_same(word, "-h"))
            line->help = true;
        else if (word[0] != '-' || !word[1])
            tr_strings_add(&line->words, word);
        else if (!flag)
            return unknown_flag(groups, word, error);
        else if (flag->value && !strchr(word, '=') && at + 1 < argc &&
                 !tr_starts_with(argv[at + 1], "--"))
            tr_strings_addf(&line->flags, "%s=%s", flag->name, argv[++at]);
        else
            tr_strings_add(&line->flags, word + 2);
    }
    return true;
}

bool tr_flags_apply(const struct flag_group *groups, const struct command_line *line,
                    struct error *error)
{
    for (size_t i = 0; i < line->flags.count; i++)
        if (!tr_flag_set(groups, line->flags.items[i], error))
            return false;
    return true;
}

void tr_command_line_free(struct command_line *line)
{
    tr_strings_free(&line->words);
    tr_strings_free(&line->flags);
    tr_strings_free(&line->saved);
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
