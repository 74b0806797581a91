/* Reads recorded link commands, and tells their inputs from their options. */
#include "tool/sides/link.h"

#include "base/index.h"
#include "base/memory.h"
#include "tool/sides/tree.h"

#include <string.h>

/* Layouts lie in other folders, so a run path that starts from the output's is spelled out. */
static void add_word(struct link *link, const char *word, enum role role, const char *origin)
{
    static const char *const marks[] = {"$ORIGIN", "${ORIGIN}", "@loader_path", "@executable_path"};
    TR_AUTO(text) text = {0};
    size_t count = link->words.count;

    tr_text_add(&text, "");
    while (*word) {
        size_t mark = 0;

        while (mark < TR_COUNT(marks) && !tr_starts_with(word, marks[mark]))
            mark++;
        if (mark < TR_COUNT(marks)) {
            tr_text_add(&text, origin);
            word += strlen(marks[mark]);
        } else {
            tr_text_add_bytes(&text, word++, 1);
        }
    }
    *TR_PUSH(link->roles, count) = role;
    tr_strings_add(&link->words, text.data);
}

/* The soname may be spelled -Wl,-soname,X or -Wl,-soname=X, or spread over several words. */
static char *loader_name(const struct link *link)
{
    TR_AUTO(strings) pieces = {0};
    const char *name = link->output;

    for (size_t i = 1; i < link->words.count; i++)
        if (link->roles[i] == ROLE_OPTION && !tr_same(link->words.items[i], "-Xlinker"))
            tr_strings_split(&pieces,
                             link->words.items[i] +
                                 (tr_starts_with(link->words.items[i], "-Wl,") ? 4 : 0),
                             ",=");
    for (size_t i = 0; link->shared && i + 1 < pieces.count; i++)
        if (tr_is_among(pieces.items[i], TR_WORDS("-soname", "--soname", "-h", "-install_name")))
            name = pieces.items[i + 1];
    return tr_copy(tr_base_name(name));
}

bool tr_link_parse(const struct strings *record, struct link *link)
{
    TR_AUTO(call) call = {0};
    char *const *words = record->items;

    *link = (struct link){0};
    if (record->count < 3 || tr_strings_has(record, "-c") || tr_strings_has(record, "-r"))
        return false;
    tr_call_parse(&(struct strings){record->items + 2, record->count - 2}, &call);
    link->folder = tr_copy(words[0]);
    link->output = tr_path(link->folder, call.output ? call.output : "a.out");
    link->shared = tr_strings_has(record, "-shared") || tr_strings_has(record, "-dynamiclib");

    TR_AUTOFREE char *origin = tr_parent(link->output);

    add_word(link, words[1], ROLE_OPTION, origin);
    for (size_t i = 2; i < record->count; i++) {
        if (tr_takes_value(words[i]) && i + 1 < record->count) {
            add_word(link, words[i++], ROLE_OPTION, origin);
            add_word(link, words[i], ROLE_OPTION, origin);
        } else if (tr_starts_with(words[i], "-o")) {
            i += !words[i][2];
        } else if (!tr_is_among(words[i], TR_WORDS("-s", "-Wl,-s", "-Wl,--strip-all"))) {
            add_word(link, words[i], tr_role_of(words[i]), origin);
        }
    }
    link->name = loader_name(link);
    return true;
}

void tr_link_free(struct link *link)
{
    free(link->folder);
    free(link->output);
    free(link->name);
    free(link->roles);
    tr_strings_free(&link->words);
    *link = (struct link){0};
}

bool tr_link_uses(const struct link *link, size_t word, const struct link *library)
{
    const char *text = link->words.items[word];

    if (link->roles[word] != ROLE_LIBRARY || !library->shared)
        return false;

    bool by_name = tr_starts_with(text, "-l");
    TR_AUTOFREE char *wanted =
        by_name ? tr_format("lib%s.", text + 2) : tr_path(link->folder, text);

    return by_name ? tr_starts_with(library->name, wanted) : tr_same_file(wanted, library->output);
}

/* An output that was linked again keeps only its last link. */
static void add_link(struct links *all, struct link link)
{
    size_t kept = 0;

    for (size_t i = 0; i < all->count; i++) {
        if (tr_same(all->items[i].output, link.output))
            tr_link_free(&all->items[i]);
        else
            all->items[kept++] = all->items[i];
    }
    if (kept < all->count)
        all->items[kept] = link;
    else
        *TR_PUSH(all->items, all->count) = link;
}

static struct links read_all(const char *folder)
{
    TR_AUTO(records) records = tr_records_read(folder, "links");
    struct links all = {0};

    for (size_t i = 0; i < records.count; i++) {
        struct link link;

        if (tr_link_parse(&records.items[i], &link) && tr_exists("", link.output))
            add_link(&all, link);
        else
            tr_link_free(&link);
    }
    return all;
}

/* The library that a word such as -lm finds in the link's -L folders; or NULL. */
static char *search(const struct link *link, const char *word, const char *const *extensions)
{
    char *const *words = link->words.items;

    for (size_t i = 1; tr_starts_with(word, "-l") && i < link->words.count; i++) {
        if (!tr_starts_with(words[i], "-L") && !tr_same(words[i - 1], "-L"))
            continue;

        TR_AUTOFREE char *folder =
            tr_path(link->folder, words[i] + (tr_starts_with(words[i], "-L") ? 2 : 0));

        for (size_t e = 0; !tr_same(words[i], "-L") && extensions[e]; e++) {
            TR_AUTOFREE char *path = tr_format("%s/lib%s.%s", folder, word + 2, extensions[e]);

            if (tr_is_regular(path))
                return tr_copy(path);
        }
    }
    return NULL;
}

char *tr_link_input(const struct link *link, size_t at)
{
    const char *word = link->words.items[at];
    TR_AUTOFREE char *path = link->roles[at] == ROLE_OPTION ? NULL
                             : *word == '-' ? search(link, word, TR_WORDS("so", "dylib", "a"))
                                            : tr_path(link->folder, word);

    return path ? realpath(path, NULL) : NULL;
}

bool tr_links_use(const struct links *links, const char *path)
{
    bool used = false;

    for (size_t at = 0; at < links->count; at++) {
        for (size_t i = 0; !used && i < links->items[at].words.count; i++) {
            TR_AUTOFREE char *input = tr_link_input(&links->items[at], i);

            used = input && tr_same_file(input, path);
        }
    }
    return used;
}

bool tr_links_make(const struct links *links, const char *path)
{
    for (size_t i = 0; i < links->count; i++)
        if (links->items[i].output && tr_same_file(links->items[i].output, path))
            return true;
    return false;
}

/* Moves all->items[at] to `links`, after the libraries that it uses. */
static void take(struct links *all, size_t at, struct links *links)
{
    struct link link = all->items[at];

    all->items[at] = (struct link){0};
    for (size_t word = 0; word < link.words.count; word++) {
        /* A build may make several libraries of one name, or link with an installed copy of one. */
        TR_AUTOFREE char *found = search(&link, link.words.items[word], TR_WORDS("so", "dylib"));
        bool exact = found && (tr_links_make(all, found) || tr_links_make(links, found));

        for (size_t i = all->count; i-- > 0;)
            if (tr_link_uses(&link, word, &all->items[i]) &&
                (!exact || tr_same_file(found, all->items[i].output)))
                take(all, i, links);
    }
    *TR_PUSH(links->items, links->count) = link;
}

struct links tr_links_read(const char *folder, const char *program)
{
    if (!program)
        return read_all(folder);

    TR_AUTO(links) all = read_all(folder);
    struct links links = {0};

    for (size_t i = all.count; !links.count && i-- > 0;)
        if (tr_same_file(all.items[i].output, program))
            take(&all, i, &links);

    /* The build may have copied the program to where it is. */
    uint64_t contents = links.count ? 0 : tr_hash_file(TR_HASH_START, program);

    for (size_t i = all.count; !links.count && i-- > 0;)
        if (tr_hash_file(TR_HASH_START, all.items[i].output) == contents)
            take(&all, i, &links);
    return links;
}

void tr_links_free(struct links *links)
{
    for (size_t i = 0; i < links->count; i++)
        tr_link_free(&links->items[i]);
    free(links->items);
    *links = (struct links){0};
}
