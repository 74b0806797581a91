/* What a build's key covers. All of the environment would be too much, as no two shells or CI jobs
 * share it, so a variable counts if the tools obey it or the build names it. */
#include "tool/sides/key.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/facts.h"
#include "os/input.h"
#include "tool/sides/call.h"
#include "tool/sides/gbench.h"
#include "tool/sides/tree.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>

enum { SCRIPT_LIMIT = 1 << 20 };
enum { DEPTH = 2 }; /* the files that a command names, and those that they name */

static const char tools[] = "cc c++ gcc g++ clang clang++ as ld ar meson cmake ninja make";
static const char variables[] =
    "$CFLAGS $CXXFLAGS $CPPFLAGS $ASFLAGS $ASMFLAGS $LDFLAGS $LDLIBS $LIBS $MAKEFLAGS $AR $AS $LD "
    "$CC_LD $CXX_LD $CPATH $C_INCLUDE_PATH $CPLUS_INCLUDE_PATH $LIBRARY_PATH $LD_RUN_PATH "
    "$COMPILER_PATH $GCC_EXEC_PREFIX $CCC_OVERRIDE_OPTIONS $SDKROOT $MACOSX_DEPLOYMENT_TARGET "
    "$PKG_CONFIG $PKG_CONFIG_PATH $PKG_CONFIG_LIBDIR $PKG_CONFIG_SYSROOT_DIR $CMAKE_PREFIX_PATH "
    "$CMAKE_GENERATOR $CMAKE_CONFIGURATION_TYPES $CMAKE_TOOLCHAIN_FILE $CMAKE_OSX_ARCHITECTURES "
    "$" TR_GBENCH_VARIABLE;
static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
static const char separators[] = " \t\n='\"`;|&<>()";

/* Makefiles name a variable with no $ too. Those that a shell sets anew don't reach the build. */
static uint64_t fold_variables(uint64_t hash, const char *text)
{
    while (*(text += strcspn(text, letters))) {
        char *name = tr_copy_bytes(text, strspn(text, letters));
        const char *value = getenv(name);

        if (value && !tr_is_among(name, TR_WORDS("_", "PWD", "OLDPWD", "SHLVL")))
            hash = tr_hash_text(tr_hash_text(hash, name), value);
        text += strlen(name);
        free(name);
    }
    return hash;
}

static uint64_t fold_text(uint64_t hash, const char *text, int depth);

/* A script is also read for what it names. */
static uint64_t fold_file(uint64_t hash, const char *path, int depth)
{
    struct text text = {0};
    struct error ignored;

    if (tr_is_regular(path) && tr_read_bytes(path, SCRIPT_LIMIT, &text, &ignored) &&
        strlen(text.data) == text.length)
        hash = fold_text(hash, text.data, depth);
    tr_text_free(&text);
    return tr_hash_file(hash, path);
}

/* Expands the ~, $NAME or ${NAME} that a word starts with. The caller frees the result. */
static char *expanded(const char *word)
{
    const char *start = word + strspn(word, "${");
    size_t length = *word == '$' ? strspn(start, letters) : 0;
    char *name = tr_copy_bytes(start, length);
    const char *value = getenv(*word == '~' ? "HOME" : name);
    const char *rest = start + length + (start[length] == '}' || *word == '~');

    free(name);
    return value ? tr_format("%s%s", value, rest) : tr_copy(word);
}

/* With its variables, and the files that it names by an absolute path. Only in a command is that
 * a pattern: a file may be C, whose comments look like one. */
static uint64_t fold_text(uint64_t hash, const char *text, int depth)
{
    struct strings words = {0};

    hash = fold_variables(tr_hash_text(hash, text), text);
    if (depth > 0)
        tr_strings_split(&words, text, separators);
    for (size_t i = 0; i < words.count; i++) {
        char *path = expanded(words.items[i]);
        glob_t found = {0};

        if (*path == '/' && !tr_below("/dev", path) && !tr_below("/proc", path) &&
            (depth == DEPTH || !strpbrk(path, "*?[")) && glob(path, 0, NULL, &found) == 0)
            for (size_t p = 0; p < found.gl_pathc; p++)
                hash = fold_file(hash, found.gl_pathv[p], depth - 1);
        globfree(&found);
        free(path);
    }
    tr_strings_free(&words);
    return hash;
}

/* The programs that a command runs. A compiler can be too large to read at every start. */
static uint64_t fold_programs(uint64_t hash, const char *command, int depth)
{
    struct strings words = {0};

    tr_strings_split(&words, command, separators);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        char *path = word[0] == '/' || !strchr(word, '/') ? tr_find_program(word) : NULL;
        struct stat status;

        if (path && tr_file_kind(path) == FILE_BINARY && stat(path, &status) == 0)
            hash = tr_hash(hash, (int64_t[]){status.st_size, status.st_mtime}, 2 * sizeof(int64_t));
        else if (path)
            hash = fold_file(hash, path, depth);
        free(path);
    }
    tr_strings_free(&words);
    return hash;
}

/* A package that is installed or upgraded changes a build's flags, with no file of the old gone. */
static uint64_t fold_packages(uint64_t hash)
{
    struct command asking = {.words = TR_WORDS("pkg-config", "--variable=pc_path", "pkg-config")};
    struct text standard = {0};
    struct strings folders = {0};

    tr_child_run(&asking, &standard);
    tr_strings_split(&folders, getenv("PKG_CONFIG_PATH"), ":");
    tr_strings_split(&folders, getenv("PKG_CONFIG_LIBDIR"), ":");
    tr_strings_split(&folders, standard.data, ":");
    for (size_t i = 0; i < folders.count; i++) {
        struct strings names = {0};

        tr_list_folder(folders.items[i], &names);
        for (size_t n = 0; n < names.count; n++) {
            char *path = tr_path(folders.items[i], names.items[n]);

            if (fnmatch("*.pc", names.items[n], 0) == 0)
                hash = tr_hash_file(tr_hash_text(hash, path), path);
            free(path);
        }
        tr_strings_free(&names);
    }
    tr_strings_free(&folders);
    tr_text_free(&standard);
    return hash;
}

static uint64_t fold_command(uint64_t hash, const char *command)
{
    return command ? fold_programs(fold_text(hash, command, DEPTH), command, DEPTH - 1)
                   : tr_hash_text(hash, NULL);
}

uint64_t tr_tools_digest(const struct compilers *compilers, const struct strings *given)
{
    struct facts facts = tr_machine_facts();
    /* The CPU is for -march=native, in a cache that several machines see. */
    uint64_t hash = tr_hash_text(tr_hash_text(compilers->digest, TARE_VERSION), facts.cpu);

    hash = fold_text(fold_programs(hash, tools, 0), variables, 1);
    for (size_t i = 0; i < given->count; i++)
        hash = fold_text(hash, given->items[i], 1);
    free(facts.cpu);
    free(facts.governor);
    free(facts.libc);
    return fold_command(fold_command(hash, getenv("CC")), getenv("CXX"));
}

uint64_t tr_recipe_digest(uint64_t hash, const struct recipe *recipe)
{
    hash = fold_command(fold_packages(hash), recipe->command);
    for (size_t i = 0; !recipe->command && i < recipe->benches.count; i++)
        hash = tr_hash_text(tr_hash_text(hash, "--bench"), recipe->benches.items[i]);
    for (size_t i = 0; i < recipe->targets.count; i++)
        hash = tr_hash_text(tr_hash_text(hash, "--target"), recipe->targets.items[i]);
    hash = tr_hash_text(hash, recipe->preset);
    for (size_t i = 0; i < recipe->configure.count; i++)
        hash = fold_text(hash, recipe->configure.items[i], DEPTH);
    return hash;
}

static bool is_build_file(const struct recipe *recipe, const char *name)
{
    static const char *const patterns[] = {
        "*[Mm]akefile*", "*.mk", "CMakeLists.txt", "*.cmake", "*[Pp]resets*.json", "meson.build"};

    for (size_t i = 0; i < TR_COUNT(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    /* An edit to a source that the command names changes nothing about the others. */
    return recipe->command && strstr(recipe->command, name) && tr_role_of(name) != ROLE_SOURCE;
}

uint64_t tr_shape_digest(const struct recipe *recipe, const struct snapshot *snapshot,
                         const char *tree)
{
    uint64_t hash = TR_HASH_START;

    for (size_t i = 0; i < snapshot->paths.count; i++) {
        char *path = tr_path(tree, snapshot->paths.items[i]);

        hash = tr_hash_text(hash, snapshot->paths.items[i]);
        if (is_build_file(recipe, tr_base_name(path)))
            hash = fold_file(hash, path, 0);
        free(path);
    }
    return hash;
}
