/* Stand-ins for the compilers. They come first on PATH as well as in CC and CXX, which reaches
 * every build system, and makefiles that name gcc or clang outright. */
#include "tool/build/compilers.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "tool/build/tree.h"

#include <string.h>

/* -O2 comes first, so that a level that the project states wins. A section for each function and
 * variable lets the linker move them one by one. Response files are gone once the build is over. */
static const char script[] =
    "#!/bin/sh\n"
    "PATH=%s\n"
    "linking=${TARE_RELINKING:+no}\n"
    "for word; do case $word in -c | -E | -S | -M | -MM) linking=no ;; esac; done\n"
    "if [ \"$linking\" != no ]; then\n"
    "    links=%s\n"
    "    next=$(printf %%08d $(($(ls \"$links\" | wc -l))))\n"
    "    for word in \"$(pwd -P)\" %s \"$@\"; do\n"
    "        if [ \"$word\" != \"${word#@}\" ] && [ -f \"${word#@}\" ]; then\n"
    "            xargs printf '%%s\\0' <\"${word#@}\"\n"
    "        else\n"
    "            printf '%%s\\0' \"$word\"\n"
    "        fi\n"
    "    done >\"$links/$next.$$\"\n"
    "fi\n"
    "exec %s%s -O2 \"$@\" -falign-functions=64 -ffunction-sections -fdata-sections\n";

static char *quoted(const char *word)
{
    struct text text = {0};

    tr_text_add(&text, "'");
    for (; *word; word++) {
        if (*word == '\'')
            tr_text_add(&text, "'\\''");
        else
            tr_text_add_bytes(&text, word, 1);
    }
    tr_text_add(&text, "'");
    return tr_text_take(&text);
}

static void fold(struct compilers *compilers, const char *text)
{
    compilers->digest = tr_hash(compilers->digest, text, strlen(text) + 1);
}

static void add(struct compilers *compilers, const char *name, const char *command)
{
    char *asking = tr_format("%s --version", command);
    struct text version = {0};
    struct compiler *compiler = TR_PUSH(compilers->items, compilers->count);

    tr_child_run(&(struct command){.words = TR_WORDS("sh", "-c", asking)}, &version);
    *compiler = (struct compiler){name, tr_copy(command), strstr(version.data, "clang") != NULL};
    fold(compilers, command);
    fold(compilers, version.data);
    tr_text_free(&version);
    free(asking);
}

void tr_compilers_find(struct compilers *compilers)
{
    static const char *const programs[] = {"cc", "c++", "gcc", "g++", "clang", "clang++"};
    static const char *const variables[] = {
        "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS",         "LDLIBS",       "CC_LD",
        "CXX_LD", "CPATH",    "SDKROOT",  "PKG_CONFIG_PATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH"};
    const char *c = getenv("CC"), *cxx = getenv("CXX");

    compilers->digest = TR_HASH_START;
    fold(compilers, script);
    for (size_t i = 0; i < TR_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);

        fold(compilers, value ? value : "");
    }
    for (size_t i = 0; i < TR_COUNT(programs); i++)
        if (tr_child_run(
                &(struct command){.words = TR_WORDS("sh", "-c", "command -v $0", programs[i])},
                NULL))
            add(compilers, programs[i], programs[i]);
    if (c && c[0])
        add(compilers, "tare-cc", c);
    if (cxx && cxx[0])
        add(compilers, "tare-c++", cxx);
}

void tr_compilers_free(struct compilers *compilers)
{
    for (size_t i = 0; i < compilers->count; i++)
        free(compilers->items[i].command);
    free(compilers->items);
}

static bool write_stand_in(const struct compiler *compiler, const char *bin, const char *links,
                           const char *search, struct error *error)
{
    char *path = tr_path(bin, compiler->name);
    char *words[] = {quoted(search), quoted(links), quoted(path)};
    /* clang would warn of the added flags when it only assembles, and -Werror make that fatal. */
    char *text = tr_format(script, words[0], words[1], words[2], compiler->command,
                           compiler->is_clang ? " -Qunused-arguments" : "");
    bool ok = tr_write_file(path, text, 0755, error);

    for (size_t i = 0; i < TR_COUNT(words); i++)
        free(words[i]);
    free(text);
    free(path);
    return ok;
}

bool tr_compilers_install(const struct compilers *compilers, const char *folder,
                          struct strings *settings, struct error *error)
{
    const char *inherited = getenv("PATH"), *search = inherited ? inherited : "/usr/bin:/bin";
    char *bin = tr_path(folder, "bin"), *links = tr_path(folder, "links");
    bool ok = tr_make_folder(bin, error) && tr_make_folder(links, error);

    tr_strings_addf(settings, "PATH=%s:%s", bin, search);
    /* Later settings win, so the user's own choice of compiler does. */
    for (size_t i = 0; ok && i < compilers->count; i++) {
        const char *name = compilers->items[i].name;

        ok = write_stand_in(&compilers->items[i], bin, links, search, error);
        if (tr_same(name, "cc") || tr_same(name, "tare-cc"))
            tr_strings_addf(settings, "CC=%s", name);
        if (tr_same(name, "c++") || tr_same(name, "tare-c++"))
            tr_strings_addf(settings, "CXX=%s", name);
    }
    free(links);
    free(bin);
    return ok;
}
