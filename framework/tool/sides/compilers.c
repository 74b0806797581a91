/* Stand-ins for the compilers. They come first on PATH as well as in CC and CXX, which reaches
 * every build system, and makefiles that name gcc or clang outright. */
#include "tool/sides/compilers.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "os/self.h"
#include "os/stamp.h"
#include "tool/sides/stand_in.h"
#include "tool/sides/tree.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* A ccache in front of a stand-in would hide calls from it, and would not see its flags. So it is
 * turned off there and in the real compiler, and runs between the two. sccache must always miss. */
static const char *const launchers_off[] = {"CCACHE_DISABLE=1", "CCACHE_PREFIX",
                                            "SCCACHE_RECACHE=1", NULL};
static const char real_script[] = "#!/bin/sh\n"
                                  "# %" PRIx64 "\n"
                                  "export CCACHE_DISABLE=1 PATH=%s\n"
                                  "exec %s \"$@\"\n";

/* Its direct mode trusts a list of the headers that were read, and misses one that now comes first.
 */
static const char ccache_script[] = "#!/bin/sh\n"
                                    "unset CCACHE_DISABLE\n"
                                    "[ \"${CCACHE_DIRECT+asked}\" ] || export CCACHE_NODIRECT=1\n"
                                    "[ \"$CCACHE_DIR\" ] || export CCACHE_DIR=%s\n"
                                    "exec %s \"$@\"\n";

/* `program` is the one that the command starts. */
static void add(struct compilers *compilers, const char *name, const char *program,
                const char *command)
{
    TR_AUTOFREE char *asking = tr_format("%s --version", command), *path = tr_find_program(program);
    double written = path ? tr_stamp(path).written : 0;
    TR_AUTO(text) version = {0};

    tr_child_run(&(struct command){.words = TR_WORDS("sh", "-c", asking)}, &version);
    /* clang would warn of the added flags when it only assembles, and -Werror make that fatal. */
    *TR_PUSH(compilers->items, compilers->count) = (struct compiler){
        tr_copy(name),
        tr_format("%s%s", command, strstr(version.data, "clang") ? " -Qunused-arguments" : ""),
        tr_hash(tr_hash_text(TR_HASH_START, version.data), &written, sizeof written)};
}

static const char *const usual_names[] = {"cc", "c++", "gcc", "g++", "clang", "clang++", NULL};

/* Such as gcc-12 or x86_64-linux-gnu-g++, and not ccache. */
static bool is_compiler_name(const char *name)
{
    TR_AUTO(strings) pieces = {0};
    bool found = false;

    tr_strings_split(&pieces, name, "-");
    for (size_t i = 0; i < pieces.count; i++)
        found = found || tr_is_among(pieces.items[i], usual_names);
    return found;
}

/* CMake looks beside a compiler for its archiver, and for its scanner of C++ modules. */
static void add_companions(struct compilers *compilers, const char *compiler)
{
    static const char *const patterns[] = {"*gcc-ar*", "*gcc-ranlib*", "*llvm-ar*", "*llvm-ranlib*",
                                           "*clang-scan-deps*"};
    TR_AUTOFREE char *folder = tr_parent(compiler);
    TR_AUTO(strings) names = {0};

    tr_list_folder(folder, &names);
    for (size_t i = 0; i < names.count; i++)
        for (size_t p = 0; p < TR_COUNT(patterns); p++)
            if (fnmatch(patterns[p], names.items[i], 0) == 0)
                tr_strings_addf(&compilers->companions, "%s/%s", folder, names.items[i]);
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
    TR_AUTOFREE char *first = tr_copy_bytes(value, (size_t)(flags - value));
    TR_AUTOFREE char *path = tr_find_program(first);
    TR_AUTOFREE char *real = path ? realpath(path, NULL) : NULL;

    if (real && is_compiler_name(tr_base_name(first))) {
        add(compilers, tr_base_name(first), first, first);
        tr_strings_addf(&compilers->settings, "%s=%s%s", variable, tr_base_name(first), flags);
        add_companions(compilers, real);
        add_companions(compilers, path);
    } else {
        add(compilers, other_name, first, value);
        tr_strings_addf(&compilers->settings, "%s=%s", variable, other_name);
    }
}

void tr_compilers_find(struct compilers *compilers)
{
    for (const char *const *name = usual_names; *name; name++) {
        TR_AUTOFREE char *path = tr_find_program(*name);

        if (path)
            add(compilers, *name, *name, *name);
        if (path && tr_is_among(*name, TR_WORDS("cc", "c++")))
            tr_strings_add(&compilers->settings, tr_same(*name, "cc") ? "CC=cc" : "CXX=c++");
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
    tr_strings_free(&compilers->companions);
}

static const char *search_path(void)
{
    return getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
}

/* Frees the text. */
static bool write_script(const char *folder, const char *kind, const char *name, char *text,
                         struct error *error)
{
    TR_AUTOFREE char *path = tr_format("%s/%s/%s", folder, kind, name), *parent = tr_parent(path);
    bool ok = tr_make_folder(parent, error) && tr_write_file(path, text, 0755, error);

    free(text);
    return ok;
}

/* Writes the script that has tare do the work of `name`, with the user's own PATH. */
static bool write_call(const struct installation *to, const char *name, struct error *error)
{
    TR_AUTO(strings) tare = {0}, arguments = {0};

    if (!tr_own_command(&tare, &arguments, error))
        return false;

    TR_AUTOFREE char *search = tr_shell_words(TR_WORDS(search_path()));
    TR_AUTOFREE char *call =
        tr_shell_words(TR_WORDS(tare.items[0], TR_STAND_IN_FLAG, to->folder, name, to->cases));

    return write_script(to->folder, "bin", name,
                        tr_format("#!/bin/sh\nexport PATH=%s\nexec %s \"$@\"\n", search, call),
                        error);
}

static bool write_stand_in(const struct compiler *compiler, const struct installation *to,
                           struct error *error)
{
    TR_AUTOFREE char *search = tr_shell_words(TR_WORDS(search_path()));

    return write_call(to, compiler->name, error) &&
           write_script(to->folder, "real", compiler->name,
                        tr_format(real_script, compiler->digest, search, compiler->command), error);
}

static bool write_ccache(const struct installation *to, struct error *error)
{
    TR_AUTOFREE char *found = to->objects ? tr_find_program("ccache") : NULL;
    TR_AUTOFREE char *ccache = tr_shell_words(TR_WORDS(found));
    TR_AUTOFREE char *objects = tr_shell_words(TR_WORDS(to->objects));

    return !found || write_script(to->folder, ".", "ccache",
                                  tr_format(ccache_script, objects, ccache), error);
}

/* The first of a name wins. */
static bool link_companion(const char *companion, const char *folder, struct error *error)
{
    TR_AUTOFREE char *path = tr_format("%s/bin/%s", folder, tr_base_name(companion));

    return symlink(companion, path) == 0 || errno == EEXIST ||
           TR_FAIL(error, "can't make the link %s: %s", path, strerror(errno));
}

/* The stand-in keeps the compiler's name, in a folder of its own that is not on PATH. */
char *tr_compilers_adopt(const struct installation *installation, const char *path,
                         const char *words, struct error *error)
{
    TR_AUTOFREE char *quoted = tr_shell_words(TR_WORDS(path));
    TR_AUTOFREE char *command = tr_format("%s %s", quoted, words);
    TR_AUTOFREE char *name =
        tr_format("%016" PRIx64 "/%s", tr_hash_text(TR_HASH_START, command),
                  is_compiler_name(tr_base_name(path)) ? tr_base_name(path) : "tare_cc");
    TR_AUTO(compilers) one = {0};

    add(&one, name, path, command);
    return write_stand_in(one.items, installation, error)
               ? tr_format("%s/bin/%s", installation->folder, name)
               : NULL;
}

bool tr_compilers_install(const struct compilers *compilers,
                          const struct installation *installation, struct strings *settings,
                          struct error *error)
{
    bool ok = write_call(installation, TR_ADOPTER, error) && write_ccache(installation, error);

    tr_strings_addf(settings, "PATH=%s/bin:%s", installation->folder, search_path());
    tr_strings_add_all(settings, TR_WORDS_OF(compilers->settings));
    tr_strings_add_all(settings, launchers_off);
    for (const char *const *name = TR_WORDS("links", "calls", "objects"); ok && *name; name++) {
        TR_AUTOFREE char *path = tr_path(installation->folder, *name);

        ok = tr_make_folder(path, error);
    }
    for (size_t i = 0; ok && i < compilers->count; i++)
        ok = write_stand_in(&compilers->items[i], installation, error);
    for (size_t i = 0; ok && i < compilers->companions.count; i++)
        ok = link_companion(compilers->companions.items[i], installation->folder, error);
    return ok;
}
