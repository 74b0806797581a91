/* Follows a program's links back to the calls that compiled its code. */
#include "tool/sides/provenance.h"

#include "base/memory.h"
#include "os/child.h"
#include "results/json.h"
#include "tool/sides/link.h"
#include "tool/sides/tree.h"

#include <string.h>

enum { MOST_NAMED = 16 };

struct origins {
    const char *folder;
    struct records calls;
    struct strings compilers, flags, link_flags;
};

static bool add_call(struct origins *origins, const struct strings *record)
{
    if (!*record->items[CALL_FLAGS])
        return false;
    tr_strings_add_once(&origins->compilers, record->items[CALL_COMPILER]);
    tr_strings_add_once(&origins->flags, record->items[CALL_FLAGS]);
    return true;
}

/* An archive keeps only its members' names, and a build may remove them once they are in it. */
static bool add_named(struct origins *origins, const char *path, const char *within)
{
    bool found = false;

    for (size_t i = 0; i < origins->calls.count; i++) {
        const char *output = origins->calls.items[i].items[CALL_OUTPUT];

        if (tr_same(tr_base_name(output), tr_base_name(path)) &&
            (within ? strstr(output, within) != NULL : tr_same_file(output, path)))
            found = add_call(origins, &origins->calls.items[i]) || found;
    }
    return found;
}

/* Of objects with one name, those in a folder named after the archive are the likeliest, as meson
 * and CMake keep them; then those beside it. */
static void add_archive(struct origins *origins, const char *archive)
{
    const char *name =
        tr_base_name(archive) + (tr_starts_with(tr_base_name(archive), "lib") ? 3 : 0);
    TR_AUTOFREE char *by_meson = tr_format("%s.p/", archive), *beside = tr_parent(archive);
    TR_AUTOFREE char *by_cmake = tr_format("/%.*s.dir/", (int)strcspn(name, "."), name);
    TR_AUTO(strings) members = {0};

    tr_child_list(&(struct command){.words = TR_WORDS("ar", "t", archive)}, "\n", &members);
    for (size_t i = 0; i < members.count; i++) {
        const char *const *place = TR_WORDS(by_meson, by_cmake, beside, "/");

        while (*place && !add_named(origins, members.items[i], *place))
            place++;
    }
}

/* Those that a link gives the linker, but for paths and names. */
static void add_link_flags(struct origins *origins, const struct link *link)
{
    for (size_t i = 1; i < link->words.count; i++) {
        const char *word = link->words.items[i];

        if (!strchr(word, '/') && !strstr(word, "soname") && !strstr(word, "rpath") &&
            (tr_starts_with(word, "-Wl,") || tr_starts_with(word, "-l") ||
             tr_starts_with(word, "-flto") || tr_starts_with(word, "-fuse-ld") ||
             tr_starts_with(word, "-static") || tr_is_among(word, TR_WORDS("-pie", "-no-pie"))))
            tr_strings_add_once(&origins->link_flags, word);
    }
}

static void add_link(struct origins *origins, const struct link *link)
{
    /* The link itself may have compiled sources. */
    add_named(origins, link->output, NULL);
    add_link_flags(origins, link);
    for (size_t i = 1; i < link->words.count; i++) {
        TR_AUTOFREE char *real = tr_link_input(link, i);

        if (real && link->roles[i] == ROLE_OBJECT)
            add_named(origins, real, NULL);
        else if (real && tr_below(origins->folder, real) && tr_file_kind(real) == FILE_OBJECT)
            add_archive(origins, real);
    }
}

/* Frees the values. */
static void put_joined(const struct origins *origins, json_t *facts, const char *key,
                       struct strings *values, const char *separator, size_t most)
{
    TR_AUTO(text) text = {0};

    for (size_t i = 0; i < values->count && i < most; i++)
        tr_text_add_item(&text, separator, "%s", values->items[i]);
    if (values->count > most)
        tr_text_addf(&text, "%sand %zu more", separator, values->count - most);

    TR_AUTOFREE char *plain = tr_replaced(text.data ? text.data : "", origins->folder, "");

    tr_json_put_text(facts, key, plain);
    tr_strings_free(values);
}

void tr_put_provenance(const char *folder, const char *program, json_t *facts)
{
    struct origins origins = {.folder = folder, .calls = tr_records_read(folder, "calls")};
    TR_AUTO(links) links = tr_links_read(folder, program);

    for (size_t i = links.count; i-- > 0;)
        add_link(&origins, &links.items[i]);
    if (origins.compilers.count) {
        put_joined(&origins, facts, "compiler", &origins.compilers, "; ", MOST_NAMED);
        put_joined(&origins, facts, "flags", &origins.flags, "; ", MOST_NAMED);
        put_joined(&origins, facts, "link_flags", &origins.link_flags, " ", SIZE_MAX);
        tr_json_put_text(facts, "flags_of", "whole build");
    }
    tr_strings_free(&origins.link_flags);
    tr_records_free(&origins.calls);
}
