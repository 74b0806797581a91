/* Stand-ins for the compilers. They come first on PATH as well as in CC and CXX, which reaches
 * every build system, and makefiles that name gcc or clang outright. */
#include "tool/sides/compilers.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/self.h"
#include "tool/sides/stand_in.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* tare leaves the input and the last command to the shell. */
static const char stand_in_script[] = "#!/bin/sh\n"
                                      "%s"
                                      "rest=$(%s \"$@\" </dev/null) || exit\n"
                                      "eval \"$rest\"\n";

/* Runs the real compiler, with the user's own PATH and settings for ccache. */
static const char real_script[] = "#!/bin/sh\n"
                                  "%s"
                                  "exec %s%s \"$@\"\n";

/* A ccache in front of a stand-in would hide calls from it, and would not see its flags. So there
 * ccache only passes the call on, with a mark, and runs again behind the stand-in. */
static const char passing_script[] = "#!/bin/sh\n"
                                     "case $1 in %s/*) export TARE_CCACHE=1; exec \"$@\"; esac\n"
                                     "%s"
                                     "exec %s\"$@\"\n";

static void fold(struct compilers *compilers, const char *text)
{
    compilers->digest = tr_hash_text(compilers->digest, text);
}

/* By its name, or as a link that bears a compiler's. */
static bool is_ccache(const char *program)
{
    char *path = tr_find_program(program), *real = path ? realpath(path, NULL) : NULL;
    bool found = real && tr_same(tr_base_name(real), "ccache");

    free(real);
    free(path);
    return found;
}

/* `program` is the one that the command starts. */
static void add(struct compilers *compilers, const char *name, const char *program,
                const char *command, bool chosen)
{
    char *asking = tr_format("%s --version", command);
    struct text version = {0};

    tr_child_run(&(struct command){.words = TR_WORDS("sh", "-c", asking)}, &version);
    /* clang would warn of the added flags when it only assembles, and -Werror make that fatal. */
    *TR_PUSH(compilers->items, compilers->count) = (struct compiler){
        tr_copy(name),
        tr_format("%s%s", command, strstr(version.data, "clang") ? " -Qunused-arguments" : ""),
        is_ccache(program), chosen};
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
        add(compilers, tr_base_name(first), first, first, true);
        tr_strings_addf(&compilers->settings, "%s=%s%s", variable, tr_base_name(first), flags);
        add_archivers(compilers, real);
        add_archivers(compilers, path);
    } else {
        add(compilers, other_name, first, value, true);
        tr_strings_addf(&compilers->settings, "%s=%s", variable, other_name);
    }
    free(real);
    free(path);
    free(first);
}

void tr_compilers_find(struct compilers *compilers)
{
    compilers->digest = TR_HASH_START;
    fold(compilers, TR_STAND_IN_VERSION);
    for (const char *const *name = usual_names; *name; name++) {
        char *path = tr_find_program(*name);

        if (path)
            add(compilers, *name, *name, *name, false);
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

static char *own_variables(void)
{
    struct text text = {0};

    for (const char *const *name = TR_WORDS("PATH", "CCACHE_DISABLE", "CCACHE_PREFIX"); *name;
         name++) {
        char *value = tr_shell_words(TR_WORDS(getenv(*name)));

        if (*value)
            tr_text_addf(&text, "export %s=%s\n", *name, value);
        else
            tr_text_addf(&text, "unset %s\n", *name);
        free(value);
    }
    return tr_text_take(&text);
}

/* Frees the text. */
static bool write_script(const char *folder, const char *kind, const char *name, char *text,
                         struct error *error)
{
    char *path = tr_format("%s/%s/%s", folder, kind, name);
    bool ok = tr_write_file(path, text, 0755, error);

    free(path);
    free(text);
    return ok;
}

/* Writes the script that has tare do the work of `name`, after `opening`. */
static bool write_call(const struct installation *to, const char *name, const char *ccache,
                       const char *opening, struct error *error)
{
    const struct sharing *sharing = &to->sharing;
    struct strings tare = {0}, arguments = {0};
    bool ok = tr_own_command(&tare, &arguments, error);

    if (ok) {
        char *call = tr_shell_words(TR_WORDS(tare.items[0], TR_STAND_IN_FLAG, to->folder, name,
                                             to->cases, sharing->store ? sharing->store : "",
                                             sharing->tools, sharing->shape, ccache));

        ok =
            write_script(to->folder, "bin", name, tr_format(stand_in_script, opening, call), error);
        free(call);
    }
    tr_strings_free(&arguments);
    tr_strings_free(&tare);
    return ok;
}

static bool write_stand_in(const struct compiler *compiler, const struct installation *to,
                           struct error *error)
{
    char *ccache = getenv("CCACHE_DISABLE") ? NULL : tr_find_program("ccache");
    bool unasked = ccache && to->finds_ccache && !compiler->chosen;
    bool always = unasked || (compiler->is_ccache && !getenv("CCACHE_DISABLE"));
    const char *launcher = compiler->is_ccache || !ccache ? ""
                           : unasked                      ? "ccache "
                                                          : "${TARE_CCACHE:+ccache} ";
    const char *use = always ? "always" : ccache ? "if-asked" : "never";
    char *variables = own_variables();
    bool ok = write_call(to, compiler->name, use, "", error) &&
              write_script(to->folder, "real", compiler->name,
                           tr_format(real_script, variables, launcher, compiler->command), error);

    free(variables);
    free(ccache);
    return ok;
}

/* ccache splits its prefix at spaces, and otherwise looks for it on PATH. */
static bool write_passing(const char *folder, const char *bin, struct strings *settings,
                          struct error *error)
{
    static const char name[] = "tare_ccache";
    char *quoted = tr_shell_words(TR_WORDS(bin)), *variables = own_variables();
    char *ccache = tr_find_program("ccache"), *path = tr_path(bin, name);
    char *text = tr_format(passing_script, quoted, variables, ccache ? "ccache " : "");

    tr_strings_add(settings, "CCACHE_DISABLE=1");
    tr_strings_addf(settings, "CCACHE_PREFIX=%s", strchr(path, ' ') ? name : path);
    free(path);
    free(ccache);
    free(variables);
    free(quoted);
    return write_script(folder, "bin", name, text, error);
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

static bool make_folders(const char *folder, const char *const *kinds, const char *name,
                         struct error *error)
{
    bool ok = true;

    for (; ok && *kinds; kinds++) {
        char *path = tr_format("%s/%s/%s", folder, *kinds, name);

        ok = tr_make_folder(path, error);
        free(path);
    }
    return ok;
}

void tr_compilers_adopted(const char *folder, struct strings *adopted)
{
    char *list = tr_path(folder, "adopted");

    tr_read_words(list, adopted);
    free(list);
}

static bool note_adopted(const char *folder, const char *path, const char *words,
                         struct error *error)
{
    char *list = tr_path(folder, "adopted");
    struct strings adopted = {0};
    bool known = false;

    tr_read_words(list, &adopted);
    for (size_t i = 0; i + 1 < adopted.count; i += 2)
        known = known || (tr_same(adopted.items[i], path) && tr_same(adopted.items[i + 1], words));
    tr_strings_add_all(&adopted, TR_WORDS(path, words));

    bool ok = known || tr_write_words(list, &adopted, error);

    tr_strings_free(&adopted);
    free(list);
    return ok;
}

/* The stand-in keeps the compiler's name, in a folder of its own that is not on PATH. No key could
 * cover this compiler beforehand, so that of its objects takes it in here. */
char *tr_compilers_adopt(const struct installation *installation, const char *path,
                         const char *words, struct error *error)
{
    char *quoted = tr_shell_words(TR_WORDS(path)), *command = tr_format("%s %s", quoted, words);
    char *own = tr_format("%016" PRIx64, tr_hash_text(TR_HASH_START, command));
    char *name =
        tr_path(own, is_compiler_name(tr_base_name(path)) ? tr_base_name(path) : "tare_cc");
    struct compilers one = {.digest = tr_hash_text(TR_HASH_START, installation->sharing.tools)};
    struct installation to = *installation;

    add(&one, name, path, command, true);

    char *tools = tr_format("%" PRIx64, tr_hash_file(one.digest, path));

    to.sharing.tools = tools;

    bool ok = make_folders(to.folder, TR_WORDS("bin", "real"), own, error) &&
              write_stand_in(one.items, &to, error) && note_adopted(to.folder, path, words, error);
    char *stand_in = ok ? tr_format("%s/bin/%s", to.folder, name) : NULL;

    free(tools);
    tr_compilers_free(&one);
    free(name);
    free(own);
    free(command);
    free(quoted);
    return stand_in;
}

/* A build that is brought up to date has stand-ins from an earlier run, whose tare may be gone. */
static bool write_adopter(const struct installation *installation, struct error *error)
{
    char *variables = own_variables();
    struct strings adopted = {0};
    bool ok = write_call(installation, TR_ADOPTER, "never", variables, error);

    tr_compilers_adopted(installation->folder, &adopted);
    for (size_t i = 0; ok && i + 1 < adopted.count; i += 2) {
        char *again =
            tr_compilers_adopt(installation, adopted.items[i], adopted.items[i + 1], error);

        ok = again != NULL;
        free(again);
    }
    tr_strings_free(&adopted);
    free(variables);
    return ok;
}

bool tr_compilers_install(const struct compilers *compilers,
                          const struct installation *installation, struct strings *settings,
                          struct error *error)
{
    const char *inherited = getenv("PATH"), *search = inherited ? inherited : "/usr/bin:/bin";
    char *bin = tr_path(installation->folder, "bin");
    bool ok = make_folders(installation->folder,
                           TR_WORDS("bin", "real", "links", "calls", "objects"), "", error);

    tr_strings_addf(settings, "PATH=%s:%s", bin, search);
    tr_strings_add_all(settings, TR_WORDS_OF(compilers->settings));
    ok = ok && write_passing(installation->folder, bin, settings, error) &&
         write_adopter(installation, error);
    for (size_t i = 0; ok && i < compilers->count; i++)
        ok = write_stand_in(&compilers->items[i], installation, error);
    for (size_t i = 0; ok && i < compilers->archivers.count; i++)
        ok = link_archiver(compilers->archivers.items[i], bin, error);
    free(bin);
    return ok;
}
