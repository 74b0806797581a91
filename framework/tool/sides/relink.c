/* Adds padding, a script and a load address to a link. They follow from the seed, the layout's
 * number and the library's name, and so are the same on both sides. */
#include "tool/sides/relink.h"

#include "base/memory.h"
#include "base/random.h"
#include "os/child.h"
#include "tool/sides/tree.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* An executable may lie only where one that is not position-independent could. A library's address
 * is a wish, which the loader grants if there is room. Both move by steps of the largest pages. */
static const uint64_t lowest_program = 1 << 22, lowest_library = UINT64_C(0x7ec000000000);
enum { ADDRESS_STEP = 1 << 16, ADDRESS_STEPS = 1 << 12 };

/* gcc's linker plugin runs lto-wrapper, links the objects that it prints, and removes them. This
 * one has the real one make them once. */
static const char wrapper_script[] = "#!/bin/sh\n"
                                     "set -e\n"
                                     "kept=${0%%/*}/objects count=10000\n"
                                     "if [ ! -d \"$kept\" ]; then\n"
                                     "    %s \"$@\" >\"$kept.list\"\n"
                                     "    mkdir \"$kept\"\n"
                                     "    while IFS= read -r made; do mv \"$made\" "
                                     "\"$kept/$((count += 1)).o\"; done <\"$kept.list\"\n"
                                     "fi\n"
                                     "mkdir \"$kept.$$\"\n"
                                     "for made in \"$kept\"/*; do\n"
                                     "    cp \"$made\" \"$kept.$$\"\n"
                                     "    printf '%%s\\n' \"$kept.$$/${made##*/}\"\n"
                                     "done\n";

static bool has_option(const struct link *link, const char *start)
{
    for (size_t i = 1; i < link->words.count; i++)
        if (tr_starts_with(link->words.items[i], start))
            return true;
    return false;
}

/* A sanitizer or a program that relocates itself needs the address that the kernel gives. */
bool tr_relink_open(struct relinks *relinks, size_t at, struct error *error)
{
    const struct link *link = &relinks->links.items[at];
    struct relink *relink = &relinks->items[at];
    TR_AUTOFREE char *folder = tr_format("%s/lto-%zu", relinks->folder, at);
    TR_AUTOFREE char *path = tr_path(folder, "lto-wrapper");
    TR_AUTO(text) real = {0};
    bool ok = tr_make_folder(folder, error);

    relink->way =
        has_option(link, "-static-pie") || has_option(link, "-fsanitize=") ? WAY_SCRIPT : WAY_GNU;
    tr_child_run(&(struct command){TR_WORDS(link->words.items[0], "-print-prog-name=lto-wrapper"),
                                   .settings = relinks->settings},
                 &real);
    if (*real.data == '/') {
        TR_AUTOFREE char *quoted = tr_shell_words(TR_WORDS(tr_trim(real.data)));
        TR_AUTOFREE char *script = tr_format(wrapper_script, quoted);

        ok = ok && tr_write_file(path, script, 0755, error);
        tr_strings_addf(&relink->options, "-B%s/", folder);
    } else if (has_option(link, "-flto=thin")) {
        tr_strings_add(&relink->options, "-Xlinker");
        tr_strings_addf(&relink->options, "%s=%s",
                        has_option(link, "-fuse-ld=lld") ? "--thinlto-cache-dir"
                                                         : "-plugin-opt=cache-dir",
                        folder);
    }
    return ok;
}

char *tr_relink_output(const struct relinks *relinks, size_t at, size_t layout)
{
    return tr_format("%s/%04zu/%s", relinks->folder, layout, relinks->links.items[at].name);
}

/* Writes the text to a file beside the output, and adds that to the command. Frees the text. */
static bool add_file(struct strings *words, const char *output, const char *suffix, char *text,
                     struct error *error)
{
    tr_strings_addf(words, "%s%s", output, suffix);

    bool ok = tr_write_file(words->items[words->count - 1], text, 0644, error);

    free(text);
    return ok;
}

/* The layout's own copy of each library stands in for the one that was built. */
static void add_inputs(const struct links *links, size_t at, const char *folder,
                       struct strings *words)
{
    const struct link *link = &links->items[at];

    for (size_t i = 1; i < link->words.count; i++) {
        size_t library = 0;

        while (library < at && !tr_link_uses(link, i, &links->items[library]))
            library++;
        if (library < at && link->words.items[i][0] != '-' &&
            tr_exists(folder, links->items[library].name))
            tr_strings_addf(words, "%s/%s", folder, links->items[library].name);
        else
            tr_strings_add(words, link->words.items[i]);
    }
}

pid_t tr_relink_start(const struct relinks *relinks, size_t at, size_t layout)
{
    const struct link *link = &relinks->links.items[at];
    const struct relink *relink = &relinks->items[at];
    TR_AUTOFREE char *output = tr_relink_output(relinks, at, layout), *folder = tr_parent(output);
    uint64_t random =
        tr_random_stream(tr_hash_text(relinks->seed, link->shared ? link->name : NULL), layout);
    uint64_t address = link->shared
                           ? lowest_library + ADDRESS_STEP * (tr_random(&random) >> 44)
                           : lowest_program + ADDRESS_STEP * (tr_random(&random) % ADDRESS_STEPS);
    TR_AUTO(strings) words = {0};
    struct error error;

    tr_strings_add(&words, link->words.items[0]);

    bool ok = tr_make_folder(folder, &error) &&
              add_file(&words, output, ".pad.s", tr_padding_source(&random), &error);

    if (ok && relink->way < WAY_PADDING) {
        tr_strings_add_all(&words, TR_WORDS_OF(relink->options));
        tr_strings_add(&words, "-T");
        ok =
            add_file(&words, output, ".ld", tr_placement_script(&relink->symbols, &random), &error);
    }
    tr_padding_options(&words);
    /* First, so that the loader looks here before it looks in the build folder. */
    if (at > 0)
        tr_strings_add_all(&words, TR_WORDS("-Xlinker", "-rpath", "-Xlinker", folder));
    add_inputs(&relinks->links, at, folder, &words);
    if (relink->way < WAY_SCRIPT)
        tr_strings_addf(&words, "-Wl,%s=%#" PRIx64,
                        relink->way == WAY_LLD ? "--image-base" : "-Ttext-segment", address);
    tr_strings_add_all(
        &words, TR_WORDS("-o", output, relink->way == WAY_CHANGE_TO_GNU ? "-fuse-ld=bfd" : NULL));
    if (!ok)
        tr_write_file(relinks->log, error.text, 0644, NULL);
    return ok ? tr_child_start(&(struct command){TR_WORDS_OF(words), link->folder,
                                                 relinks->settings, relinks->log})
              : -1;
}

/* The kernel keeps to an executable's addresses only if its ELF type says so, as GNU ld's does. */
bool tr_relink_finish(const struct relinks *relinks, size_t at, size_t layout, pid_t child)
{
    enum { TYPE_OFFSET = 16, TYPE_EXECUTABLE = 2 };
    bool ok = tr_child_finish(child);

    if (ok && relinks->items[at].way < WAY_SCRIPT && !relinks->links.items[at].shared) {
        TR_AUTOFREE char *output = tr_relink_output(relinks, at, layout);
        int file = open(output, O_WRONLY | O_CLOEXEC);

        ok = file >= 0 && pwrite(file, &(uint16_t){TYPE_EXECUTABLE}, 2, TYPE_OFFSET) == 2;
        if (file >= 0)
            close(file);
    }
    return ok;
}

void tr_relinks_free(struct relinks *relinks)
{
    for (size_t i = 0; i < relinks->links.count; i++) {
        tr_symbols_free(&relinks->items[i].symbols);
        tr_strings_free(&relinks->items[i].options);
    }
    tr_links_free(&relinks->links);
    free(relinks->items);
    free(relinks->folder);
    free(relinks->log);
}
