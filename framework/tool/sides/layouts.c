/* Repeats recorded links with padding, shuffled objects and a script that places each symbol. */
#include "tool/sides/layouts.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/child.h"
#include "tool/sides/link.h"
#include "tool/sides/placement.h"
#include "tool/sides/tree.h"

#include <stdio.h>

#define LAYOUT "%s/%04zu" /* the folder of one layout, below that of all */

enum { MOST_AT_ONCE = 8 };

/* How one link is varied. */
struct plan {
    size_t link;
    struct symbols symbols;
    bool scripted;
};

struct linking {
    struct links links;
    struct plan *plans; /* one for each link */
    size_t count;
    char *folder, *log;
    const char *const *settings;
    uint64_t random;
    struct error *error;
};

/* Frees the words. */
static pid_t start(const struct linking *linking, const struct link *link, struct strings *words)
{
    pid_t child = tr_child_start(
        &(struct command){TR_WORDS_OF(*words), link->folder, linking->settings, linking->log});

    tr_strings_free(words);
    return child;
}

static bool failed(const struct linking *linking, const struct link *link)
{
    return TR_FAIL_WITH_LOG(linking->error, linking->log, "the link of %s can't be repeated",
                            link->name);
}

/* A link that its stand-in left with sources would compile them again for each layout. */
static bool compile_sources(struct linking *linking, size_t at)
{
    struct link *link = &linking->links.items[at];

    for (size_t i = 0; i < link->words.count; i++) {
        if (link->roles[i] != ROLE_SOURCE || tr_strings_has(&link->words, "-x"))
            continue;

        struct strings words = {0};
        char *object = tr_format("%s/%zu-%zu.o", linking->folder, at, i);

        for (size_t other = 0; other < link->words.count; other++)
            if (link->roles[other] == ROLE_OPTION || other == i)
                tr_strings_add(&words, link->words.items[other]);
        tr_strings_add_all(&words, TR_WORDS("-c", "-o", object));
        free(link->words.items[i]);
        link->words.items[i] = object;
        link->roles[i] = ROLE_OBJECT;
        if (!tr_child_finish(start(linking, link, &words)))
            return failed(linking, link);
    }
    return true;
}

/* Only within a run of objects: moving one past an archive could leave a symbol unresolved. */
static void shuffle_objects(struct link *link, uint64_t *random)
{
    for (size_t i = 0, run = 0; i < link->words.count; i++) {
        run = link->roles[i] == ROLE_OBJECT ? run + 1 : 0;
        if (run > 1) {
            size_t other = i - (size_t)(tr_random(random) % run);
            char *word = link->words.items[i];

            link->words.items[i] = link->words.items[other];
            link->words.items[other] = word;
        }
    }
}

/* Writes the text to a file beside the output, and adds that to the command. Frees the text. */
static bool add_file(struct linking *linking, struct strings *words, const char *output,
                     const char *suffix, char *text)
{
    tr_strings_addf(words, "%s%s", output, suffix);

    bool ok = tr_write_file(words->items[words->count - 1], text, 0644, linking->error);

    free(text);
    return ok;
}

/* The layout's own copy of each library stands in for the one that was built. */
static void add_inputs(const struct linking *linking, size_t at, const char *folder,
                       struct strings *words)
{
    const struct link *link = &linking->links.items[at];

    for (size_t i = 1; i < link->words.count; i++) {
        size_t library = 0;

        while (library < at && !tr_link_uses(link, i, &linking->links.items[library]))
            library++;
        if (library < at && link->words.items[i][0] != '-')
            tr_strings_addf(words, "%s/%s", folder, linking->links.items[library].name);
        else
            tr_strings_add(words, link->words.items[i]);
    }
}

static char *output_of(const struct linking *linking, size_t link, size_t layout)
{
    return tr_format(LAYOUT "/%s", linking->folder, layout, linking->links.items[link].name);
}

static pid_t start_link(struct linking *linking, const struct plan *plan, size_t layout)
{
    struct link *link = &linking->links.items[plan->link];
    char *folder = tr_format(LAYOUT, linking->folder, layout),
         *output = output_of(linking, plan->link, layout);
    struct strings words = {0};

    tr_strings_add(&words, link->words.items[0]);

    bool ok = tr_make_folder(folder, linking->error) &&
              add_file(linking, &words, output, ".pad.s", tr_padding_source(&linking->random));

    if (ok && plan->scripted) {
        tr_strings_add(&words, "-T");
        ok = add_file(linking, &words, output, ".ld",
                      tr_placement_script(&plan->symbols, &linking->random));
    }
    tr_padding_options(&words);
    /* First, so that the loader looks here before it looks in the build folder. */
    if (plan->link > 0)
        tr_strings_add_all(&words, TR_WORDS("-Xlinker", "-rpath", "-Xlinker", folder));
    shuffle_objects(link, &linking->random);
    add_inputs(linking, plan->link, folder, &words);
    tr_strings_add_all(&words, TR_WORDS("-o", output));
    free(output);
    free(folder);
    if (ok)
        return start(linking, link, &words);
    tr_write_file(linking->log, linking->error->text, 0644, &(struct error){{0}});
    tr_strings_free(&words);
    return -1;
}

/* A mark is written once all of a layout's links are done. */
static bool is_linked(const struct linking *linking, size_t layout)
{
    char *mark = tr_format(LAYOUT ".linked", linking->folder, layout);
    bool linked = tr_exists(mark, "");

    free(mark);
    return linked;
}

static bool mark_linked(const struct linking *linking, size_t layout)
{
    char *mark = tr_format(LAYOUT ".linked", linking->folder, layout);
    bool ok = tr_write_file(mark, "", 0644, linking->error);

    free(mark);
    return ok;
}

/* Links the first layout, unless it is there. A link with no script shows that the command can be
 * repeated, and gives the symbols even if the build strips them. gold, mold and Apple's linker then
 * refuse a script. */
static bool try_out(struct linking *linking, struct plan *plan)
{
    bool linked = is_linked(linking, 0);

    if (!linked && !tr_child_finish(start_link(linking, plan, 0)))
        return false;

    char *output = output_of(linking, plan->link, 0), *script = tr_format("%s.ld", output);
    struct text listing = {0};

    plan->scripted =
        tr_child_run(&(struct command){.words = TR_WORDS("nm", "-P", output)}, &listing);
    tr_symbols_parse(listing.data, &plan->symbols);
    plan->scripted = plan->scripted && (linked ? tr_exists(script, "")
                                               : tr_child_finish(start_link(linking, plan, 0)));
    if (!plan->scripted)
        remove(script);
    tr_text_free(&listing);
    free(script);
    free(output);
    remove(linking->log);
    return linked || plan->scripted || tr_child_finish(start_link(linking, plan, 0));
}

/* Layouts are used in order, and nothing is measured during a link. So the next few are linked at
 * the same time, on the other CPUs. */
bool tr_layout_link(void *given, size_t layout, struct error *error)
{
    struct linking *linking = given;
    size_t end = layout, slots = tr_child_slots();
    pid_t children[MOST_AT_ONCE];
    bool ok = true;

    while (end < linking->count && !is_linked(linking, end) && end - layout < slots &&
           end - layout < MOST_AT_ONCE)
        end++;
    linking->error = error;
    for (size_t at = 0; ok && at < linking->links.count; at++) {
        for (size_t i = layout; i < end; i++)
            children[i - layout] = start_link(linking, &linking->plans[at], i);
        for (size_t i = layout; i < end; i++)
            ok = tr_child_finish(children[i - layout]) && ok;
        ok = ok || failed(linking, &linking->links.items[at]);
    }
    for (size_t i = layout; ok && i < end; i++)
        ok = mark_linked(linking, i);
    return ok;
}

bool tr_layouts_open(const struct layout_order *order, struct layouts *layouts, struct error *error)
{
    struct linking *linking = layouts->linking = tr_alloc(1, sizeof *linking);
    struct links *links = &linking->links;

    *linking = (struct linking){.count = order->count,
                                .folder = tr_copy(order->folder),
                                .log = tr_path(order->folder, "link.log"),
                                .settings = order->settings,
                                .random = order->seed,
                                .error = error};
    tr_links_read(order->records, order->program, links);
    linking->plans = tr_alloc(links->count + 1, sizeof *linking->plans);

    bool ok = links->count > 0 ||
              TR_FAIL(error,
                      "no compiler was seen to link %s, so it can't be linked again\n"
                      "  have the build link it with $CC or $CXX, or with cc, gcc or clang from "
                      "PATH",
                      tr_base_name(order->program));

    ok = ok && tr_make_folder(order->folder, error);
    for (size_t i = 0; ok && i < links->count; i++) {
        linking->plans[i].link = i;
        ok = compile_sources(linking, i) &&
             (try_out(linking, &linking->plans[i]) || failed(linking, &links->items[i]));
        layouts->by_file = layouts->by_file || !linking->plans[i].scripted;
    }
    ok = ok && mark_linked(linking, 0);
    for (size_t i = 0; ok && i < order->count; i++)
        tr_strings_addf(&layouts->executables, LAYOUT "/%s", order->folder, i,
                        links->items[links->count - 1].name);
    return ok;
}

void tr_layouts_free(struct layouts *layouts)
{
    struct linking *linking = layouts->linking;

    tr_strings_free(&layouts->executables);
    if (!linking)
        return;
    for (size_t i = 0; i < linking->links.count; i++)
        tr_symbols_free(&linking->plans[i].symbols);
    tr_links_free(&linking->links);
    free(linking->plans);
    free(linking->folder);
    free(linking->log);
    free(linking);
}
