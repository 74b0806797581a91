/* Stand-ins for the compilers. They come first on PATH as well as in CC and CXX, which reaches
 * every build system, and makefiles that name gcc or clang outright. */
#include "tool/build/compilers.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "tool/build/tree.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* -O2 comes first, so that a level that the project states wins. A section for each function and
 * variable lets the linker move them one by one. Response files are gone once the build is over.
 * The headers are listed by a run of its own, as a compiler writes one list and the build may want
 * it. That run comes first, so that nothing it writes remains, and leaves pipes unread. */
static const char script[] =
    "#!/bin/sh\n"
    "PATH=%s\n"
    "records=%s\n"
    "self=%s\n"
    "record() {\n"
    "    for word in \"$(pwd -P)\" \"$self\" \"$@\"; do\n"
    "        if [ \"$word\" != \"${word#@}\" ] && [ -f \"${word#@}\" ]; then\n"
    "            xargs printf '%%s\\0' <\"${word#@}\"\n"
    "        else\n"
    "            printf '%%s\\0' \"$word\"\n"
    "        fi\n"
    "    done\n"
    "}\n"
    "headers() (\n"
    "    last=\n"
    "    for word; do\n"
    "        shift\n"
    "        case $last in -o | -MF) ;; *)\n"
    "            case $word in -o* | -MF* | -MD | -MMD | -MM | -Wp,-M* | /dev/fd/*) ;; *)\n"
    "                set -- \"$@\" \"$word\" ;;\n"
    "            esac ;;\n"
    "        esac\n"
    "        last=$word\n"
    "    done\n"
    "    exec %s -O2 \"$@\" -M -MF - </dev/null 2>/dev/null\n"
    ")\n"
    "if [ -z \"$TARE_RELINKING\" ]; then\n"
    "    { record \"$@\"; headers \"$@\"; echo; } >\"$(mktemp \"$records/reads/XXXXXXXX\")\"\n"
    "    linking=yes\n"
    "    for word; do case $word in -c | -E | -S | -M | -MM) linking=no ;; esac; done\n"
    "    if [ $linking = yes ]; then\n"
    "        next=$(printf %%08d $(($(ls \"$records/links\" | wc -l))))\n"
    "        record \"$@\" >\"$records/links/$next.$$\"\n"
    "    fi\n"
    "fi\n"
    "exec %s -O2 \"$@\" -falign-functions=64 -ffunction-sections -fdata-sections\n";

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

    tr_child_run(&(struct command){.words = TR_WORDS("sh", "-c", asking)}, &version);
    /* clang would warn of the added flags when it only assembles, and -Werror make that fatal. */
    *TR_PUSH(compilers->items, compilers->count) = (struct compiler){
        tr_copy(name),
        tr_format("%s%s", command, strstr(version.data, "clang") ? " -Qunused-arguments" : "")};
    fold(compilers, command);
    fold(compilers, version.data);
    tr_text_free(&version);
    free(asking);
}

static const char *const usual_names[] = {"cc", "c++", "gcc", "g++", "clang", "clang++", NULL};

/* Such as gcc-12 or x86_64-linux-gnu-g++, and not ccache. */
static bool is_compiler_name(const char *name)
{
    struct strings pieces = {0};
    bool found = false;

    tr_strings_split(&pieces, name, "-");
    for (size_t i = 0; i < pieces.count; i++)
        found = found || tr_is_among(pieces.items[i], usual_names);
    tr_strings_free(&pieces);
    return found;
}

/* For link-time optimisation, CMake looks beside a compiler for the archiver that goes with it. */
static void add_archivers(struct compilers *compilers, const char *compiler)
{
    static const char *const patterns[] = {"*gcc-ar*", "*gcc-ranlib*", "*llvm-ar*",
                                           "*llvm-ranlib*"};
    char *folder = tr_parent(compiler);
    struct strings names = {0};

    tr_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        for (size_t p = 0; p < TR_COUNT(patterns); p++)
            if (fnmatch(patterns[p], names.items[i], 0) == 0)
                tr_strings_addf(&compilers->archivers, "%s/%s", folder, names.items[i]);
    tr_strings_free(&names);
    free(folder);
}

/* Build systems read a cross prefix and a version from a compiler's name, so the stand-in takes
 * that name. For a launcher, such as ccache, it takes `other_name`, from which they read nothing.
 */
static void add_chosen(struct compilers *compilers, const char *variable, const char *other_name)
{
    const char *value = getenv(variable);

    if (!value || !value[0])
        return;

    const char *flags = value + strcspn(value, " \t");
    char *first = tr_copy_bytes(value, (size_t)(flags - value)), *path = tr_find_program(first);
    char *real = path ? realpath(path, NULL) : NULL;

    if (real && is_compiler_name(tr_base_name(first))) {
        add(compilers, tr_base_name(first), first);
        tr_strings_addf(&compilers->settings, "%s=%s%s", variable, tr_base_name(first), flags);
        add_archivers(compilers, real);
        add_archivers(compilers, path);
    } else {
        add(compilers, other_name, value);
        tr_strings_addf(&compilers->settings, "%s=%s", variable, other_name);
    }
    free(real);
    free(path);
    free(first);
}

void tr_compilers_find(struct compilers *compilers)
{
    compilers->digest = TR_HASH_START;
    fold(compilers, script);
    for (const char *const *name = usual_names; *name; name++) {
        char *path = tr_find_program(*name);

        if (path)
            add(compilers, *name, *name);
        if (path && tr_is_among(*name, TR_WORDS("cc", "c++")))
            tr_strings_add(&compilers->settings, tr_same(*name, "cc") ? "CC=cc" : "CXX=c++");
        free(path);
    }
    /* Later stand-ins and settings win, so the user's own choice of compiler does. */
    add_chosen(compilers, "CC", "tare_cc");
    add_chosen(compilers, "CXX", "tare_cxx");
}

void tr_compilers_free(struct compilers *compilers)
{
    for (size_t i = 0; i < compilers->count; i++) {
        free(compilers->items[i].name);
        free(compilers->items[i].command);
    }
    free(compilers->items);
    tr_strings_free(&compilers->settings);
    tr_strings_free(&compilers->archivers);
}

static bool write_stand_in(const struct compiler *compiler, const char *bin, const char *records,
                           const char *search, struct error *error)
{
    char *path = tr_path(bin, compiler->name);
    char *words[] = {quoted(search), quoted(records), quoted(path)};
    char *text =
        tr_format(script, words[0], words[1], words[2], compiler->command, compiler->command);
    bool ok = tr_write_file(path, text, 0755, error);

    for (size_t i = 0; i < TR_COUNT(words); i++)
        free(words[i]);
    free(text);
    free(path);
    return ok;
}

/* The first of a name wins. */
static bool link_archiver(const char *archiver, const char *bin, struct error *error)
{
    char *path = tr_path(bin, tr_base_name(archiver));
    bool ok = symlink(archiver, path) == 0 || errno == EEXIST ||
              TR_FAIL(error, "can't make the link %s: %s", path, strerror(errno));

    free(path);
    return ok;
}

bool tr_compilers_install(const struct compilers *compilers, const char *folder,
                          struct strings *settings, struct error *error)
{
    const char *inherited = getenv("PATH"), *search = inherited ? inherited : "/usr/bin:/bin";
    char *bin = tr_path(folder, "bin"), *links = tr_path(folder, "links");
    char *reads = tr_path(folder, "reads");
    bool ok =
        tr_make_folder(bin, error) && tr_make_folder(links, error) && tr_make_folder(reads, error);

    tr_strings_addf(settings, "PATH=%s:%s", bin, search);
    tr_strings_add_all(settings, TR_WORDS_OF(compilers->settings));
    for (size_t i = 0; ok && i < compilers->count; i++)
        ok = write_stand_in(&compilers->items[i], bin, folder, search, error);
    for (size_t i = 0; ok && i < compilers->archivers.count; i++)
        ok = link_archiver(compilers->archivers.items[i], bin, error);
    free(reads);
    free(links);
    free(bin);
    return ok;
}
