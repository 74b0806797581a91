/* Reads a file with a long flag on each line, as people type it. */
#include "tool/commands/saved.h"

#include "base/memory.h"
#include "os/input.h"
#include "tool/commands/build_flags.h"
#include "tool/commands/gate.h"
#include "tool/sides/tree.h"

#include <ctype.h>
#include <string.h>
#include <wordexp.h>

static const char usual_path[] = ".tare-gate", no_break_space[] = "\xc2\xa0";

enum { FILE_LIMIT = 1 << 20 };

/* These add to the file's lines. Any other flag replaces them. */
static const char *const additive[] = {"threshold",     "fail-on", "allow",         "exclude",
                                       "configure",     "suite",   "plugin",        "old-env",
                                       "old-configure", "new-env", "new-configure", NULL};

/* Those of all commands: one file serves them all. */
static const struct flag_group tables[] = {
    {"", tr_gate_flags, NULL},     {"", tr_output_flags, NULL},
    {"", tr_choosing_flags, NULL}, {"", tr_measuring_flags, NULL},
    {"", tr_build_flags, NULL},    {"", tr_side_flags, NULL},
    {"", tr_command_flags, NULL},  {0}};
static const char *const others[] = {"args", "output", "first-parent", NULL};

bool tr_flag_is_among(const char *given, const char *const *names)
{
    TR_AUTOFREE char *name = tr_copy_bytes(given, strcspn(given, "="));

    return tr_is_among(name, names);
}

const char *tr_saved_path(const struct command_line *line)
{
    for (size_t i = line->flags.count; i-- > 0;)
        if (tr_starts_with(line->flags.items[i], "rules="))
            return line->flags.items[i] + strlen("rules=");
    return usual_path;
}

/* As in a shell, a comment starts a word, outside quotes. */
static void cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        if (strchr("'\"", *at) && strchr(at + 1, *at))
            at = strchr(at + 1, *at);
        if (*at == '#' && (at == line || isblank((unsigned char)at[-1]))) {
            *at = '\0';
            return;
        }
    }
}

static bool fail_unknown(const char *name, struct error *error)
{
    TR_AUTO(strings) names = {0};

    tr_strings_add_all(&names, others);
    for (const struct flag_group *table = tables; table->title; table++)
        for (const struct flag *flag = table->flags; flag->name; flag++)
            tr_strings_add(&names, flag->name);
    tr_fail_unknown(error, "flag", name, TR_WORDS_OF(names), "`tare diff --help` lists them");
    return false;
}

static bool parse_line(char *line, struct strings *saved, struct error *error)
{
    cut_comment(line);
    line = tr_trim(line);

    char *value = line + (tr_starts_with(line, "--") ? 2 : 0), *name = strsep(&value, " \t=:");

    value = value ? value + strspn(value, " \t=:") : NULL;
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    if (value && !tr_same(name, "args"))
        value = tr_unquote(value);
    tr_strings_addf(saved, "%s%s%s", name, value ? "=" : "", value ? value : "");
    if (tr_is_among(name, TR_WORDS("rules", "last")))
        return TR_FAIL(error, "--%s is for the command line alone", name);
    return !*line || tr_flag_find(tables, name, NULL) || tr_is_among(name, others) ||
           fail_unknown(name, error);
}

bool tr_saved_parse(const char *text, struct strings *saved, struct error *error)
{
    while (*text) {
        size_t length = strcspn(text, "\r\n");
        TR_AUTOFREE char *typed = tr_copy_bytes(text, length);
        TR_AUTOFREE char *line = tr_replaced(typed, no_break_space, " ");
        bool ok = parse_line(line, saved, error);

        if (!ok)
            return TR_FAIL(error, "line %zu: %s", saved->count, error->text);
        text += length;
        text += tr_starts_with(text, "\r\n") ? 2 : *text != '\0';
    }
    return true;
}

bool tr_saved_read(const char *path, struct strings *saved, struct error *error)
{
    TR_AUTO(text) text = {0};

    return tr_read_text(path, FILE_LIMIT, &text, error) &&
           (strlen(text.data) == text.length ||
            TR_FAIL(error, "%s: it has a zero byte, so it is not text\n  save it as UTF-8",
                    path)) &&
           (tr_saved_parse(text.data, saved, error) || TR_FAIL(error, "%s: %s", path, error->text));
}

bool tr_saved_apply(const struct flag_group *groups, const struct strings *saved,
                    const struct command_line *line, struct error *error)
{
    for (size_t i = 0; i < saved->count; i++) {
        const struct flag *flag = tr_flag_find(groups, saved->items[i], NULL);
        bool replaced = false;

        for (size_t at = 0; flag && at < line->flags.count; at++)
            replaced |= tr_flag_is_among(line->flags.items[at], TR_WORDS(flag->name)) &&
                        !tr_is_among(flag->name, additive);
        if (!replaced && !tr_flag_set(groups, saved->items[i], error))
            return TR_FAIL(error, "%s: line %zu: %s", tr_saved_path(line), i + 1, error->text);
    }
    return true;
}

static bool read_own(struct command_line *line, struct error *error)
{
    const char *path = tr_saved_path(line);

    return (path == usual_path && !tr_exists("", path)) || !*path ||
           tr_saved_read(path, &line->saved, error);
}

static bool add_arguments(const char *text, struct strings *arguments)
{
    wordexp_t words = {0};

    if (wordexp(text, &words, WRDE_NOCMD) != 0)
        return false;
    tr_strings_add_all(arguments, (const char *const *)words.we_wordv);
    wordfree(&words);
    return true;
}

bool tr_add_saved_flags(const struct flag_group *groups, struct command_line *line,
                        struct error *error)
{
    bool replaced = line->rest.count;

    if (!read_own(line, error))
        return false;
    for (size_t i = 0; !replaced && i < line->saved.count; i++)
        if (tr_starts_with(line->saved.items[i], "args=") &&
            !add_arguments(line->saved.items[i] + strlen("args="), &line->rest))
            return TR_FAIL(error,
                           "%s: line %zu: args has an open quote, or one of | & ; < > ( ) { } ` "
                           "outside quotes",
                           tr_saved_path(line), i + 1);
    return tr_saved_apply(groups, &line->saved, line, error);
}

/* Stored files need no measuring either. */
bool tr_add_harmless_flags(const struct flag_group *groups, struct command_line *line,
                           struct error *error)
{
    const struct flag_group measuring[] = {{"", tr_measuring_flags, NULL}, {0}};
    const struct flag_group running[] = {{"", tr_command_flags, NULL}, {0}};
    bool stored = line->words.count && !tr_is_program(line->words.items[0]);

    if (!read_own(line, error))
        return false;
    for (size_t i = 0; i < line->saved.count; i++) {
        char *given = line->saved.items[i];

        if (tr_flag_is_among(given,
                             TR_WORDS("plugin", "json", "markdown", stored ? "shard" : NULL)) ||
            tr_flag_find(running, given, NULL) || (stored && tr_flag_find(measuring, given, NULL)))
            *given = '\0';
    }
    return tr_saved_apply(groups, &line->saved, line, error);
}

/* A value gets quotes if it needs them to read back the same. */
char *tr_saved_line(const char *given)
{
    int length = (int)strcspn(given, "=");
    char *line = tr_copy(given);

    for (const char *const *quote = TR_WORDS("", "\"", "'"); given[length] && *quote; quote++) {
        TR_AUTO(strings) read = {0};

        free(line);
        line = tr_format("%.*s %s%s%s", length, given, *quote, given + length + 1, *quote);

        bool same = tr_saved_parse(line, &read, &(struct error){{0}}) && read.count == 1 &&
                    tr_same(read.items[0], given);

        if (same)
            return line;
    }
    if (given[length]) {
        free(line);
        line = tr_format("# this --%.*s can't be a line: move it to a script", length, given);
    }
    return line;
}
