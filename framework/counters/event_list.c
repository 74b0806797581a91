/* Reads a list of events as people type it. */
#include "base/memory.h"
#include "base/text.h"
#include "counters/system.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Braces group events for perf, and quotes come from spreadsheets and shells. */
#define SEPARATORS ",; \t\r\n\f\v{}\"'"

/* Presets, then the other names that perf accepts. */
static const struct shorthand {
    const char *name, *events;
} shorthands[] = {
    {"basic", TR_DEFAULT_EVENTS},
    {"branch", "instructions,branches,branch-misses"},
    {"cache", "instructions,cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses"},
    {"icache", "instructions,L1-icache-loads,L1-icache-load-misses"},
    {"llc", "instructions,LLC-loads,LLC-load-misses"},
    {"tlb", "instructions,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses"},
    {"stalls", "cycles,stalled-cycles-frontend,stalled-cycles-backend"},
    {"software", "task-clock,page-faults,context-switches,cpu-migrations"},
    {"cpu-cycles", "cycles"},
    {"branch-instructions", "branches"},
    {"idle-cycles-frontend", "stalled-cycles-frontend"},
    {"idle-cycles-backend", "stalled-cycles-backend"},
    {"faults", "page-faults"},
    {"cs", "context-switches"},
    {"migrations", "cpu-migrations"},
};

struct list {
    char names[TR_MAX_EVENTS][TR_EVENT_NAME_SIZE];
    size_t count;
    struct strings *by_word; /* gets each word's own list; or NULL */
    char fault[2 * TR_EVENT_NAME_SIZE + 128];
};

#define REFUSE(list, ...) (snprintf((list)->fault, sizeof(list)->fault, __VA_ARGS__), false)

/* Adds each of `events`, which are canonical, with a suffix such as ":k". */
static bool add(struct list *list, const char *events, const char *suffix)
{
    for (struct event_request request; tr_events_next(&events, &request);) {
        char name[TR_EVENT_NAME_SIZE];
        bool implied = tr_same(suffix, ":u") && request.event.kind != EVENT_SOFTWARE;
        size_t at = 0;

        snprintf(name, sizeof name, "%s%s", request.name, implied ? "" : suffix);
        while (at < list->count && !tr_same(list->names[at], name))
            at++;
        if (at == TR_MAX_EVENTS)
            return REFUSE(list, "more than %d events: split them between runs", TR_MAX_EVENTS);
        if (at == list->count)
            memcpy(list->names[list->count++], name, sizeof name);
    }
    return true;
}

/* The canonical names that a word stands for, or NULL. */
static const char *look_up(const char *word)
{
    for (const struct event *event = tr_events; event->name; event++)
        if (strcasecmp(word, event->name) == 0)
            return event->name;
    for (size_t i = 0; i < TR_COUNT(shorthands); i++)
        if (tr_same(word, shorthands[i].name))
            return shorthands[i].events;
    return NULL;
}

static bool refuse_unknown(struct list *list, const char *word)
{
    const char *known[TR_MAX_EVENTS + TR_COUNT(shorthands) + 1] = {0};
    size_t count = 0;

    for (const struct event *event = tr_events; event->name; event++)
        known[count++] = event->name;
    for (size_t i = 0; i < TR_COUNT(shorthands); i++)
        known[count++] = shorthands[i].name;

    const char *nearest = tr_nearest(word, known);

    if (nearest)
        return REFUSE(list, "unknown event '%s': did you mean %s?", word, nearest);
    return REFUSE(list, "unknown event '%s': `tare doctor` lists the names", word);
}

/* Vendors' names can be checked only on the machine that counts them, so they are known by their
 * look: ex_ret_ops, inst_retired.any, skl::cycle_activity. */
static bool is_vendor_name(const char *word)
{
    return (strpbrk(word, "_.") || strstr(word, "::")) && word[0] >= 'a' && word[0] <= 'z' &&
           !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_.:=-")];
}

/* `word` is in lower case. */
static bool add_word(struct list *list, const char *word)
{
    char base[TR_EVENT_NAME_SIZE], raw[20];
    const char *suffix = word + strcspn(word, ":");

    snprintf(base, sizeof base, "%.*s", (int)(suffix - word), word);
    for (char *underscore; (underscore = strchr(base, '_'));)
        *underscore = '-';

    const char *events = look_up(base), *digits = base + (tr_starts_with(base, "r0x") ? 3 : 1);

    if (base[0] == 'r' && *digits && !digits[strspn(digits, "0123456789abcdef")]) {
        if (strlen(digits) > 16)
            return REFUSE(list, "raw event '%s' has more than 16 hexadecimal digits", word);
        snprintf(raw, sizeof raw, "r%s", digits);
        events = raw;
    }
    if (!events)
        return is_vendor_name(word) ? add(list, word, "") : refuse_unknown(list, word);
    if (tr_same(suffix, ":ku"))
        suffix = ":uk";
    if (*suffix && !tr_same(suffix, ":u") && !tr_same(suffix, ":k") && !tr_same(suffix, ":uk"))
        return REFUSE(list, "event '%s' has an unknown suffix: use :u, :k or :uk", word);
    return add(list, events, suffix);
}

static char *join(const struct list *list)
{
    char *joined = malloc(list->count * TR_EVENT_NAME_SIZE), *end = joined;

    for (size_t i = 0; joined && i < list->count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), list->names[i]);
    return joined;
}

static void note_word(struct strings *by_word, const char *word)
{
    struct list alone = {0};
    char *events = add_word(&alone, word) && alone.count ? join(&alone) : NULL;

    tr_strings_add_once(by_word, events);
    free(events);
}

/* Returns false with *at on the word at fault. */
static bool add_words(struct list *list, const char **at)
{
    while (*(*at += strspn(*at, SEPARATORS))) {
        char word[TR_EVENT_NAME_SIZE] = "";
        size_t length = strcspn(*at, SEPARATORS "#");

        if (length >= sizeof word)
            return REFUSE(list, "'%.24s...' is too long for the name of an event", *at);
        for (size_t i = 0; i < length; i++)
            word[i] = (char)((*at)[i] >= 'A' && (*at)[i] <= 'Z' ? (*at)[i] - 'A' + 'a' : (*at)[i]);
        if (length && !add_word(list, word))
            return false;
        if (length && list->by_word)
            note_word(list->by_word, word);
        *at += length ? length : strcspn(*at, "\r\n");
    }
    return true;
}

char *tr_events_expand(const char *text, struct strings *by_word, char *why, size_t why_size)
{
    struct list list = {.by_word = by_word};
    const char *at = text;

    if (!add_words(&list, &at)) {
        size_t line = 1;

        for (const char *c = text; c < at; c++)
            line += *c == '\n' || (*c == '\r' && c[1] != '\n');
        if (strpbrk(text, "\r\n"))
            snprintf(why, why_size, "line %zu: %s", line, list.fault);
        else
            snprintf(why, why_size, "%s", list.fault);
        return NULL;
    }
    snprintf(why, why_size, "%s",
             list.count ? "out of memory" : "no event is named: try " TR_DEFAULT_EVENTS);
    return list.count ? join(&list) : NULL;
}
