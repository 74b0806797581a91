/* Reads the files of presets. A build preset can't be run in another folder than its own, so what
 * it chooses is looked up here. A faulty file is left for CMake to report. */
#include "tool/sides/presets.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/input.h"
#include "results/json.h"
#include "tool/sides/log.h"
#include "tool/sides/tree.h"

#include <jansson.h>
#include <string.h>
#include <sys/utsname.h>

enum { FILE_LIMIT = 16 << 20 };

static const char shared_file[] = "CMakePresets.json", user_file[] = "CMakeUserPresets.json";

static void replace_macro(char **text, const char *macro, const char *value)
{
    char *replaced = tr_replaced(*text, macro, value);

    free(*text);
    *text = replaced;
}

/* An include's path, with the macros that CMake allows there, for the caller to free. No command of
 * CMake's tells which files it read. */
static char *expand(const char *project, const char *beside, const char *include)
{
    char *path = tr_copy(include);
    TR_AUTOFREE char *parent = tr_parent(project);
    struct utsname system = {0};

    for (const char *at = include; (at = strstr(at, "$penv{")) && strchr(at, '}'); at++) {
        TR_AUTOFREE char *macro = tr_copy_bytes(at, strcspn(at, "}") + 1);
        TR_AUTOFREE char *name =
            tr_copy_bytes(at + strlen("$penv{"), strlen(macro) - strlen("$penv{}"));
        const char *value = getenv(name);

        replace_macro(&path, macro, value ? value : "");
    }
    uname(&system);
    for (const char *const *pair =
             TR_WORDS("${sourceDir}", project, "${sourceParentDir}", parent, "${sourceDirName}",
                      tr_base_name(project), "${fileDir}", beside, "${hostSystemName}",
                      system.sysname, "${pathListSep}", ":", "${dollar}", "$");
         *pair; pair += 2)
        replace_macro(&path, pair[0], pair[1]);
    return path;
}

/* Adds the file and those that it includes to `files`, each once, under its real path. */
static void load(const char *project, const char *folder, const char *name, json_t *files)
{
    TR_AUTOFREE char *own = expand(project, folder, name), *path = tr_path(folder, own);
    TR_AUTOFREE char *real = realpath(path, NULL), *beside = tr_parent(path);
    TR_AUTO(text) text = {0};
    json_t *file = NULL, *include;
    size_t at;

    if (real && !json_object_get(files, real) && tr_read_text(real, FILE_LIMIT, &text, NULL))
        file = json_loads(text.data, 0, NULL);
    if (file)
        json_object_set_new_nocheck(files, real, file);
    json_array_foreach(json_object_get(file, "include"), at, include)
        if (json_is_string(include))
            load(project, beside, json_string_value(include), files);
}

static json_t *find(json_t *files, const char *kind, const char *name)
{
    const char *path;
    json_t *file, *preset;
    size_t at;

    json_object_foreach(files, path, file)
        json_array_foreach(json_object_get(file, kind), at, preset)
            if (name && tr_same(tr_json_text(preset, "name"), name))
                return preset;
    return NULL;
}

/* A build preset's own value, or else that of the first of its parents that has one. */
static const char *inherited(json_t *files, const char *name, const char *key, struct strings *seen)
{
    json_t *preset = tr_strings_has(seen, name) ? NULL : find(files, "buildPresets", name);
    json_t *parents = json_object_get(preset, "inherits"), *parent;
    const char *value = tr_json_text(preset, key);
    size_t at;

    tr_strings_add(seen, name);
    if (!value && json_is_string(parents))
        value = inherited(files, json_string_value(parents), key, seen);
    json_array_foreach(parents, at, parent)
        if (!value && json_is_string(parent))
            value = inherited(files, json_string_value(parent), key, seen);
    return value;
}

static const char *build_value(json_t *files, const char *name, const char *key)
{
    TR_AUTO(strings) seen = {0};

    return inherited(files, name, key, &seen);
}

struct preset tr_preset_read(const char *project, const char *name)
{
    json_auto_t *files = json_object();

    load(project, project, shared_file, files);
    load(project, project, user_file, files);

    const char *its_own = build_value(files, name, "configurePreset");
    const char *configure = its_own && !find(files, "configurePresets", name) ? its_own : name;
    struct preset preset = {
        tr_copy(configure),
        tr_same(configure, its_own) ? tr_copy(build_value(files, name, "configuration")) : NULL};

    return preset;
}

void tr_preset_free(struct preset *preset)
{
    free(preset->configure);
    free(preset->configuration);
}

bool tr_preset_check(const struct site *site, const char *name, const struct strings *variables,
                     struct error *error)
{
    TR_AUTO(preset) preset = tr_preset_read(site->project, name);
    TR_AUTOFREE char *flag = tr_format("--preset=%s", preset.configure);
    struct command viewing = {TR_WORDS("cmake", "-S", ".", "-B", site->output, flag, "-N"),
                              site->project, TR_WORDS_OF(*variables), site->log};

    if (tr_child_run(&viewing, NULL))
        return true;
    tr_error_set(error, "CMake can't use the preset '%s'", name);
    tr_quote_log(error, site->log);

    TR_AUTOFREE char *copy = tr_path(site->folder, "tree"),
                     *plain = tr_replaced(error->text, copy, ".");

    return TR_FAIL(error, "%s", plain);
}

void tr_preset_share(const struct repository *repository, const char *name, struct strings *suite)
{
    TR_AUTOFREE char *project = tr_find_project(repository->root, repository->prefix, true);

    if (!project)
        return;

    TR_AUTOFREE char *path = tr_path(project, user_file);
    TR_AUTOFREE char *tracked = tr_git(project, TR_WORDS("git", "ls-files", "--", user_file));
    json_auto_t *files = json_object();

    load(project, project, shared_file, files);
    if (tr_is_regular(path) && !(tracked && *tracked) && !find(files, "configurePresets", name) &&
        !find(files, "buildPresets", name))
        tr_strings_add_once(suite, tr_below(repository->root, path));
}
