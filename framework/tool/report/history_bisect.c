/* Writes the command that finds a shift's commit. */
#include "tool/report/history_words.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <string.h>

enum { FULL_HASH = 40, ENOUGH_OF_A_HASH = 12 };

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* A word that can't be shown as it is gets $'...', so that what is shown is still the command. */
static void add_word(struct text *command, const char *word)
{
    static const char plain[] = ALPHANUMERIC "_-+./,:@%=";
    TR_AUTOFREE char *shown = tr_printable(word);

    if (*word && *word != '=' && !word[strspn(word, plain)]) {
        tr_text_add(command, word);
    } else if (tr_same(shown, word)) {
        tr_text_add(command, "'");
        for (const char *at = word; *at; at++)
            tr_text_addf(command, *at == '\'' ? "'\\%c'" : "%c", *at);
        tr_text_add(command, "'");
    } else {
        tr_text_add(command, "$'");
        for (const char *at = word; *at; at++)
            tr_text_addf(command, strchr(plain, *at) ? "%c" : "\\%03o", (unsigned char)*at);
        tr_text_add(command, "'");
    }
}

static void add_flag(struct text *command, const char *flag, const char *value)
{
    tr_text_addf(command, " --%s%c", flag, *value == '-' ? '=' : ' ');
    add_word(command, value);
}

/* A filter also takes the cases whose names go on from it with a '/'. */
static void add_filter(struct text *command, const struct history_case *entry)
{
    TR_AUTO(text) glob = {0};

    tr_text_add(&glob, "");
    for (const char *at = entry->name; *at; at++)
        tr_text_addf(&glob, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    add_flag(command, "filter", glob.data);
    tr_text_add(&glob, "/*");
    if (entry->has_parts)
        add_flag(command, "exclude", glob.data);
}

/* Another preset would build other code than was measured. */
static void add_building(struct text *command, const json_t *context)
{
    const char *preset = tr_json_text(context, "preset");
    TR_AUTO(strings) targets = {0};

    if (preset && *preset)
        add_flag(command, "preset", preset);
    tr_strings_split(&targets, tr_json_text(context, "targets"), ",");
    for (size_t i = 0; i < targets.count; i++)
        add_flag(command, "target", targets.items[i]);
}

/* A hash or a tag. A file may have any text there, which must not pass for a flag. */
static bool is_revision(const char *commit)
{
    return commit && *commit != '-' && !commit[strspn(commit, ALPHANUMERIC "._/-")];
}

static void add_commit(struct text *command, const char *commit)
{
    size_t length = strlen(commit);
    bool whole_hash = length >= FULL_HASH && strspn(commit, "0123456789abcdef") == length;

    tr_text_addf(command, " %.*s", whole_hash ? ENOUGH_OF_A_HASH : (int)length, commit);
}

static const char *obstacle(const struct history_run *before, const struct history_run *after)
{
    if (tr_run_is_dirty(before) || tr_run_is_dirty(after))
        return "a run had uncommitted changes";
    if (tr_same_commit(before, after))
        return "both runs are of one commit";
    if (after->commit_count <= before->commit_count)
        return "the later commit doesn't descend from the earlier";
    return NULL;
}

char *tr_bisect_command_for(const struct history *history, const struct history_case *entry,
                            const struct shift *shift, const char **why_not)
{
    const struct history_run *before = &history->runs[shift->earliest];
    const struct history_run *after = &history->runs[shift->latest];
    bool known = is_revision(tr_run_commit(before)) && is_revision(tr_run_commit(after));
    struct text command = {0};

    *why_not = known ? obstacle(before, after) : NULL;
    if (!known || *why_not)
        return NULL;
    tr_text_add(&command, "tare bisect");
    add_commit(&command, tr_run_commit(before));
    add_commit(&command, tr_run_commit(after));
    add_filter(&command, entry);
    if (history->metric && !entry->is_time)
        add_flag(&command, "metric", history->metric);
    add_building(&command, after->context);
    return tr_text_take(&command);
}
