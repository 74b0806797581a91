/* Drives meson, CMake or the user's command. */
#include "tool/build/build.h"

#include "base/index.h"
#include "base/memory.h"
#include "os/child.h"
#include "tool/build/repository.h"
#include "tool/build/tree.h"

#include <string.h>
#include <unistd.h>

static enum system system_in(const char *folder)
{
    return tr_exists(folder, "meson.build")      ? SYSTEM_MESON
           : tr_exists(folder, "CMakeLists.txt") ? SYSTEM_CMAKE
                                                 : SYSTEM_NONE;
}

void tr_site_open(struct site *site, const struct recipe *recipe, const char *folder,
                  const char *prefix)
{
    char *tree = tr_path(folder, "tree");

    *site = (struct site){folder, recipe->command ? SYSTEM_COMMAND : SYSTEM_NONE,
                          tr_path(tree, prefix), .log = tr_path(folder, "build.log")};
    /* Inner folders have build files too, so the project is the outermost on the way here. */
    for (size_t end = strlen(tree), last = strlen(site->here); !site->system && end <= last;
         end++) {
        if (end < last && site->here[end] != '/')
            continue;
        free(site->project);
        site->project = tr_copy_bytes(site->here, end);
        site->system = system_in(site->project);
    }
    if (recipe->command)
        site->project = tr_copy(site->here);
    site->output = recipe->command ? tr_copy(site->here) : tr_path(folder, "build");
    free(tree);
}

void tr_site_free(struct site *site)
{
    free(site->here);
    free(site->project);
    free(site->output);
    free(site->log);
}

static uint64_t fold(uint64_t hash, const char *text)
{
    struct strings words = {0};

    hash = tr_hash(hash, text, strlen(text) + 1);
    /* A source or a toolchain file from outside the repository is part of the build too. */
    tr_strings_split(&words, text, " ='\";");
    for (size_t i = 0; i < words.count; i++)
        if (words.items[i][0] == '/')
            hash = tr_hash_file(hash, words.items[i]);
    tr_strings_free(&words);
    return hash;
}

uint64_t tr_recipe_digest(const struct recipe *recipe, uint64_t hash)
{
    hash = fold(hash, recipe->command ? recipe->command : "");
    hash = fold(hash, recipe->bench && !recipe->command ? recipe->bench : "");
    for (size_t i = 0; i < recipe->configure.count; i++)
        hash = fold(hash, recipe->configure.items[i]);
    return hash;
}

/* Runs command->words, followed by the user's arguments. */
static bool configure(struct command command, const struct recipe *recipe)
{
    struct strings words = {0};

    tr_strings_add_all(&words, command.words);
    tr_strings_add_all(&words, TR_WORDS_OF(recipe->configure));
    command.words = TR_WORDS_OF(words);

    bool ok = tr_child_run(&command, NULL);

    tr_strings_free(&words);
    return ok;
}

static bool build_meson(const struct site *site, const struct recipe *recipe,
                        struct command command)
{
    const char *type = "-Dbuildtype=release";

    for (size_t i = 0; i < recipe->configure.count; i++)
        if (strstr(recipe->configure.items[i], "buildtype"))
            type = NULL;
    command.words = TR_WORDS("meson", "setup", site->output, type);
    if (!configure(command, recipe))
        return false;

    struct command query = {.words = TR_WORDS("ninja", "-t", "query", recipe->bench),
                            .folder = site->output};
    bool alone = recipe->bench && tr_child_run(&query, NULL);

    /* The second target takes in benchmarks that are not built by default. */
    command.words = TR_WORDS("ninja", "-C", site->output, alone ? recipe->bench : "all",
                             alone ? NULL : "meson-benchmark-prereq");
    return tr_child_run(&command, NULL);
}

static bool build_cmake(const struct site *site, const struct recipe *recipe,
                        struct command command)
{
    command.words = TR_WORDS("cmake", "-S", ".", "-B", site->output, "-DCMAKE_BUILD_TYPE=Release");
    if (!configure(command, recipe))
        return false;

    char *jobs = tr_format("%zu", tr_child_slots());

    command.words = TR_WORDS("cmake", "--build", site->output, "--parallel", jobs);

    bool ok = tr_child_run(&command, NULL);

    free(jobs);
    return ok;
}

static bool run_build(const struct site *site, const struct recipe *recipe,
                      const struct strings *settings)
{
    struct command command = {TR_WORDS("sh", "-c", recipe->command), site->project,
                              TR_WORDS_OF(*settings), site->log};

    if (site->system == SYSTEM_MESON)
        return build_meson(site, recipe, command);
    if (site->system == SYSTEM_CMAKE)
        return build_cmake(site, recipe, command);
    return tr_child_run(&command, NULL);
}

bool tr_build(const struct site *site, const struct recipe *recipe,
              const struct compilers *compilers, struct error *error)
{
    struct strings settings = {0};

    /* A build that asks git for a version must not find some repository around the cache. */
    tr_strings_add_all(&settings, TR_WORDS(TR_WITHOUT_GIT));
    tr_strings_addf(&settings, "GIT_CEILING_DIRECTORIES=%s", site->folder);

    bool ok = tr_compilers_install(compilers, site->folder, &settings, error);

    if (ok && !run_build(site, recipe, &settings))
        ok = TR_FAIL_WITH_LOG(error, site->log, "%s failed",
                              site->system == SYSTEM_MESON   ? "the meson build"
                              : site->system == SYSTEM_CMAKE ? "the CMake build"
                                                             : "the --build command");
    tr_strings_free(&settings);
    return ok;
}

static bool can_run(const char *path)
{
    const char *name = tr_base_name(path), *extension = strrchr(name, '.');

    return access(path, X_OK) == 0 && tr_is_program(path) && !strstr(name, ".so.") &&
           !tr_same(extension, ".so") && !tr_same(extension, ".dylib");
}

/* Others' projects, and the build systems' own probes. */
static bool is_foreign(const char *path)
{
    return strstr(path, "subprojects/") || strstr(path, "_deps/") || strstr(path, "CMakeFiles/") ||
           strstr(path, "meson-private/");
}

/* A stripped static program has lost the function's name, but still has the help. */
static bool uses_tare(const char *path)
{
    return tr_file_kind(path) == FILE_BINARY && !tr_same(tr_base_name(path), "tare") &&
           (tr_file_holds(path, "tare_main") || tr_file_holds(path, "--in-process"));
}

void tr_find_benchmarks(const struct site *site, const char *bench, struct strings *found)
{
    struct strings paths = {0};
    char *exact = tr_path(site->output, bench ? bench : "");

    if (bench && can_run(exact))
        tr_strings_add(found, bench);
    else
        tr_list_tree(site->output, "", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        char *whole = tr_path(site->output, path);

        /* By its name alone, a benchmark is still found on the side where it lay elsewhere. */
        if ((!bench || tr_same(tr_base_name(path), tr_base_name(bench))) && !is_foreign(path) &&
            can_run(whole) && uses_tare(whole))
            tr_strings_add(found, path);
        free(whole);
    }
    tr_strings_free(&paths);
    free(exact);
}
