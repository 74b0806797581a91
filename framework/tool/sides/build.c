/* Drives meson, CMake or the user's command. */
#include "tool/sides/build.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/files.h"
#include "os/interrupt.h"
#include "results/json.h"
#include "tool/sides/cmake.h"
#include "tool/sides/presets.h"
#include "tool/sides/targets.h"

#include <jansson.h>
#include <string.h>
#include <time.h>

static enum system system_in(const char *folder)
{
    return tr_exists(folder, "meson.build")      ? SYSTEM_MESON
           : tr_exists(folder, "CMakeLists.txt") ? SYSTEM_CMAKE
                                                 : SYSTEM_NONE;
}

/* Inner folders have build files too. */
char *tr_find_project(const char *root, const char *prefix, bool only_cmake)
{
    TR_AUTOFREE char *folder = tr_path(root, prefix), *above = tr_parent(prefix);
    char *outer = *prefix ? tr_find_project(root, above, only_cmake) : NULL;
    bool here = only_cmake ? tr_exists(folder, "CMakeLists.txt") : system_in(folder) != SYSTEM_NONE;

    return outer || !here ? outer : tr_copy(folder);
}

void tr_site_open(struct site *site, const struct recipe *recipe, const char *folder,
                  const char *prefix)
{
    TR_AUTOFREE char *tree = tr_path(folder, "tree");
    char *project = recipe->command ? NULL : tr_find_project(tree, prefix, recipe->preset);

    site->folder = tr_copy(folder);
    site->system = recipe->command  ? SYSTEM_COMMAND
                   : !project       ? SYSTEM_NONE
                   : recipe->preset ? SYSTEM_CMAKE
                                    : system_in(project);
    site->here = tr_path(tree, prefix);
    site->project = project ? project : tr_copy(site->here);
    site->output = recipe->command ? tr_copy(site->here) : tr_path(folder, "build");
    site->log = tr_path(folder, "build.log");
}

void tr_site_free(struct site *site)
{
    free(site->folder);
    free(site->here);
    free(site->project);
    free(site->output);
    free(site->log);
    *site = (struct site){0};
}

const char *tr_site_cases(const struct site *site)
{
    return tr_exists(site->here, "") ? site->here : site->project;
}

static bool user_sets(const struct recipe *recipe, const char *option)
{
    for (size_t i = 0; i < recipe->configure.count; i++)
        if (strstr(recipe->configure.items[i], option))
            return true;
    return false;
}

static json_t *meson_options(const struct site *site)
{
    TR_AUTOFREE char *path = tr_path(site->output, "meson-info/intro-buildoptions.json");

    return json_load_file(path, 0, NULL);
}

static char *meson_build_type(const struct site *site)
{
    json_auto_t *options = meson_options(site);

    for (size_t i = 0; i < json_array_size(options); i++)
        if (tr_same(tr_json_text(json_array_get(options, i), "name"), "buildtype"))
            return tr_copy(tr_json_text(json_array_get(options, i), "value"));
    return NULL;
}

void tr_build_switches(const struct site *site, struct strings *arguments)
{
    json_auto_t *options = meson_options(site);
    json_t *option;
    size_t at;

    json_array_foreach(options, at, option) {
        const char *name = tr_json_text(option, "name");
        const json_t *value = json_object_get(option, "value");

        if (name && strcasestr(name, "bench") && !strchr(name, ':') &&
            (json_is_false(value) || tr_same(json_string_value(value), "disabled")))
            tr_strings_addf(arguments, "-D%s=%s", name, json_is_false(value) ? "true" : "enabled");
    }
    tr_cmake_switches(site->output, arguments);
}

static char *cmake_build_type(const struct site *site, const struct recipe *recipe)
{
    TR_AUTO(preset) preset =
        recipe->preset ? tr_preset_read(site->project, recipe->preset) : (struct preset){0};

    return tr_cmake_build_type(site->output, preset.configuration,
                               user_sets(recipe, "CMAKE_DEFAULT_BUILD_TYPE") ||
                                   (recipe->preset && !user_sets(recipe, "CMAKE_BUILD_TYPE")));
}

char *tr_build_type(const struct site *site, const struct recipe *recipe)
{
    return site->system == SYSTEM_CMAKE   ? cmake_build_type(site, recipe)
           : site->system == SYSTEM_MESON ? meson_build_type(site)
                                          : NULL;
}

/* A run path that starts from the executable keeps the build's own path out of it. A build type on
 * the command line would beat a preset's, and one in the environment gives way to it. */
static void add_cmake_words(const struct site *site, const struct recipe *recipe,
                            struct strings *words)
{
    if (recipe->preset)
        tr_strings_add_all(words, TR_WORDS("env", "CMAKE_BUILD_TYPE=Release"));
    tr_strings_add_all(words, TR_WORDS("cmake", "-S", ".", "-B", site->output, "-C"));
    tr_strings_addf(words, "%s/" TR_CMAKE_SETTINGS, site->folder);
    tr_strings_add(words, "-DCMAKE_BUILD_RPATH_USE_ORIGIN=ON");
    if (recipe->preset) {
        TR_AUTO(preset) preset = tr_preset_read(site->project, recipe->preset);

        tr_strings_addf(words, "--preset=%s", preset.configure);
    } else {
        tr_strings_add(words, "-DCMAKE_BUILD_TYPE=Release");
    }
}

static void add_configuring(const struct site *site, const struct recipe *recipe,
                            struct strings *words)
{
    const char *type = user_sets(recipe, "buildtype") ? NULL : "-Dbuildtype=release";

    if (site->system == SYSTEM_MESON)
        tr_strings_add_all(words, TR_WORDS("meson", "setup", site->output, type));
    else
        add_cmake_words(site, recipe, words);
    tr_strings_add_all(words, TR_WORDS_OF(recipe->configure));
}

static void add_cmake_build(const struct site *site, const struct recipe *recipe,
                            const struct strings *goals, struct strings *words)
{
    TR_AUTOFREE char *type = cmake_build_type(site, recipe);

    tr_strings_add_all(words, TR_WORDS("cmake", "--build", site->output, "--parallel"));
    tr_strings_addf(words, "%zu", tr_child_slots());
    tr_strings_add_all(words, TR_WORDS(type ? "--config" : NULL, type));
    /* Not every generator calls its default target that. */
    if (goals->count != 1 || !tr_same(goals->items[0], "all")) {
        tr_strings_add(words, "--target");
        tr_strings_add_all(words, TR_WORDS_OF(*goals));
    }
}

/* A side that has none of the targets has nothing to build. */
static void add_compiling(const struct site *site, const struct recipe *recipe,
                          struct strings *words)
{
    TR_AUTO(strings) goals = {0};

    if (site->system != SYSTEM_COMMAND)
        tr_find_goals(site, recipe, &goals);
    if (!goals.count) {
        tr_strings_add_all(words, TR_WORDS("sh", "-c", recipe->command ? recipe->command : ":"));
    } else if (site->system == SYSTEM_MESON) {
        tr_strings_add_all(words, TR_WORDS("ninja", "-C", site->output));
        tr_strings_add_all(words, TR_WORDS_OF(goals));
    } else {
        add_cmake_build(site, recipe, &goals, words);
    }
}

static void start_step(struct building *building, enum build_state state)
{
    const struct site *site = building->site;
    TR_AUTO(strings) words = {0};

    (state == BUILD_CONFIGURING ? add_configuring : add_compiling)(site, building->recipe, &words);
    building->state = state;
    building->child = tr_child_start(&(struct command){TR_WORDS_OF(words), site->project,
                                                       TR_WORDS_OF(building->settings), site->log});
}

bool tr_build_start(struct building *building, const struct compilers *compilers,
                    const char *objects, struct error *error)
{
    const struct site *site = building->site;
    struct installation installation = {site->folder, tr_site_cases(site), objects};

    /* A build that asks git for a version must not find some repository around the cache. */
    tr_strings_add_all(&building->settings, TR_WORDS(TR_WITHOUT_GIT));
    tr_strings_addf(&building->settings, "GIT_CEILING_DIRECTORIES=%s", site->folder);
    if (!tr_compilers_install(compilers, &installation, &building->settings, error) ||
        (site->system == SYSTEM_CMAKE && !tr_cmake_prepare(site->folder, site->output, error)))
        return false;
    building->started = tr_changed_at(site->folder);
    start_step(building, site->system == SYSTEM_COMMAND ? BUILD_COMPILING : BUILD_CONFIGURING);
    return true;
}

bool tr_build_go_on(struct building *building)
{
    if (building->state != BUILD_CONFIGURING && building->state != BUILD_COMPILING)
        return false;
    if (!tr_interrupted() && !tr_child_has_exited(building->child))
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    else if (!tr_child_finish(building->child))
        building->state = BUILD_FAILED;
    else if (building->state == BUILD_CONFIGURING)
        start_step(building, BUILD_COMPILING);
    else
        building->state = BUILD_DONE;
    return true;
}

void tr_building_free(struct building *building)
{
    if ((building->state == BUILD_CONFIGURING || building->state == BUILD_COMPILING) &&
        building->child > 0)
        tr_child_cancel(building->child);
    tr_strings_free(&building->settings);
}
