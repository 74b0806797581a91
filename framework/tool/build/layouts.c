/* Repeats recorded links with padding, shuffled objects and a script that places each symbol. */
#include "tool/build/layouts.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/child.h"
#include "tool/build/compilers.h"
#include "tool/build/link.h"
#include "tool/build/placement.h"
#include "tool/build/tree.h"

#include <stdio.h>

#define LAYOUT "%s/%04zu" /* the folder of one layout, below that of all */

struct linking {
    struct links links;
    const char *folder;
    char *log;
    uint64_t *random;
    struct error *error;
};

/* How one link is varied. */
struct plan {
    size_t link;
    struct symbols symbols;
    bool scripted;
};

/* Frees the words. */
static pid_t start(const struct linking *linking, const struct link *link, struct strings *words)
{
    pid_t child = tr_child_start(&(struct command){TR_WORDS_OF(*words), link->folder,
                                                   TR_WORDS(TR_UNRECORDED), linking->log});

    tr_strings_free(words);
    return child;
}

static bool failed(const struct linking *linking, const struct link *link)
{
    return TR_FAIL_WITH_LOG(linking->error, linking->log, "the link of %s can't be repeated",
                            link->name);
}

/* `cc a.c b.c -o bench` would otherwise compile everything again for each layout. */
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
              add_file(linking, &words, output, ".pad.s", tr_padding_source(linking->random));

    if (ok && plan->scripted) {
        tr_strings_add(&words, "-T");
        ok = add_file(linking, &words, output, ".ld",
                      tr_placement_script(&plan->symbols, linking->random));
    }
    tr_padding_options(&words);
    /* First, so that the loader looks here before it looks in the build folder. */
    if (plan->link > 0)
        tr_strings_add_all(&words, TR_WORDS("-Xlinker", "-rpath", "-Xlinker", folder));
    shuffle_objects(link, linking->random);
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

/* Links the first layout. A link with no script shows that the command can be repeated, and gives
 * the symbols even if the build strips them. gold, mold and Apple's linker then refuse a script. */
static bool try_out(struct linking *linking, struct plan *plan)
{
    if (!tr_child_finish(start_link(linking, plan, 0)))
        return false;

    char *output = output_of(linking, plan->link, 0);
    struct text listing = {0};

    plan->scripted =
        tr_child_run(&(struct command){.words = TR_WORDS("nm", "-P", output)}, &listing);
    tr_symbols_parse(listing.data, &plan->symbols);
    plan->scripted = plan->scripted && tr_child_finish(start_link(linking, plan, 0));
    tr_text_free(&listing);
    free(output);
    remove(linking->log);
    return plan->scripted || tr_child_finish(start_link(linking, plan, 0));
}

/* Links the layouts after the first, several at once. */
static bool link_rest(struct linking *linking, const struct plan *plan, size_t count)
{
    pid_t *children = tr_alloc(count, sizeof *children);
    size_t started = 1, slots = tr_child_slots();
    bool ok = true;

    for (size_t ended = 1; ended < (ok ? count : started); ended++) {
        for (; ok && started < count && started < ended + slots; started++)
            children[started] = start_link(linking, plan, started);
        ok = tr_child_finish(children[ended]) && ok;
    }
    free(children);
    return ok;
}

bool tr_link_layouts(const char *records, const char *program, const char *folder, size_t count,
                     uint64_t *random, struct layouts *layouts, struct error *error)
{
    struct linking linking = {.folder = folder, .log = tr_path(folder, "link.log"), random, error};

    tr_links_read(records, program, &linking.links);

    bool ok = linking.links.count > 0 ||
              TR_FAIL(error,
                      "no compiler was seen to link %s, so it can't be linked again\n"
                      "  have the build link it with $CC or $CXX, or with cc, gcc or clang from "
                      "PATH",
                      tr_base_name(program));

    ok = ok && tr_make_folder(folder, error);
    for (size_t i = 0; ok && i < linking.links.count; i++) {
        struct plan plan = {.link = i};

        ok = compile_sources(&linking, i) &&
             ((try_out(&linking, &plan) && link_rest(&linking, &plan, count)) ||
              failed(&linking, &linking.links.items[i]));
        layouts->by_file = layouts->by_file || !plan.scripted;
        tr_symbols_free(&plan.symbols);
    }
    for (size_t i = 0; ok && i < count; i++)
        tr_strings_addf(&layouts->executables, LAYOUT "/%s", folder, i,
                        linking.links.items[linking.links.count - 1].name);
    tr_links_free(&linking.links);
    free(linking.log);
    return ok;
}
