/* Writes tare's scripts for CMake, and reads CMake's cache and the replies of its file API. */
#include "tool/sides/cmake.h"

#include "base/memory.h"
#include "os/input.h"
#include "results/json.h"
#include "tool/sides/compilers.h"
#include "tool/sides/tree.h"

#include <jansson.h>
#include <string.h>
#include <strings.h>

/* These are not forced, so a preset's or the user's own values stay. */
static const char settings_script[] =
    "foreach(_tare_language C CXX)\n"
    "  set(CMAKE_USER_MAKE_RULES_OVERRIDE_${_tare_language}\n"
    "      \"${CMAKE_CURRENT_LIST_DIR}/stand_ins.cmake\" CACHE FILEPATH \"\")\n"
    "endforeach()\n";

/* CMake reads this once it has identified a compiler, whatever chose it, and before it builds
 * anything with it. A first argument that is no flag is the compiler behind a launcher. CMake
 * starts over if the cache names another compiler than the variable does. clang's scanner of
 * modules never runs the compiler, and finds its headers by its path. */
static const char stand_ins_script[] =
    "foreach(_tare_compiler CMAKE_C_COMPILER CMAKE_CXX_COMPILER)\n"
    "  string(FIND \"${${_tare_compiler}}\" \"${CMAKE_CURRENT_LIST_DIR}/bin/\" _tare_at)\n"
    "  if(${_tare_compiler}_LOADED AND NOT _tare_at EQUAL 0 AND EXISTS \"${${_tare_compiler}}\")\n"
    "    set(_tare_rest \"\")\n"
    "    if(${_tare_compiler}_ARG1 MATCHES \"^ *[^ -]\")\n"
    "      set(_tare_rest \"${${_tare_compiler}_ARG1}\")\n"
    "      set(${_tare_compiler}_ARG1 \"\")\n"
    "    endif()\n"
    "    execute_process(COMMAND \"${CMAKE_CURRENT_LIST_DIR}/bin/" TR_ADOPTER "\"\n"
    "                            \"${${_tare_compiler}}\" \"${_tare_rest}\"\n"
    "                    OUTPUT_VARIABLE ${_tare_compiler} RESULT_VARIABLE _tare_failed)\n"
    "    if(_tare_failed)\n"
    "      message(FATAL_ERROR \"tare could not make a stand-in for ${_tare_compiler}\")\n"
    "    endif()\n"
    "  endif()\n"
    "  get_property(_tare_cached CACHE ${_tare_compiler} PROPERTY TYPE)\n"
    "  if(${_tare_compiler}_LOADED AND _tare_cached)\n"
    "    set_property(CACHE ${_tare_compiler} PROPERTY VALUE \"${${_tare_compiler}}\")\n"
    "  endif()\n"
    "endforeach()\n"
    "if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_SCANDEP_SOURCE)\n"
    "  execute_process(COMMAND \"${CMAKE_CXX_COMPILER}\" -print-prog-name=clang++\n"
    "                  OUTPUT_VARIABLE _tare_real OUTPUT_STRIP_TRAILING_WHITESPACE)\n"
    "  string(REPLACE <CMAKE_CXX_COMPILER> \"\\\"${_tare_real}\\\"\"\n"
    "         CMAKE_CXX_SCANDEP_SOURCE \"${CMAKE_CXX_SCANDEP_SOURCE}\")\n"
    "endif()\n";

static bool write_in(const char *folder, const char *name, const char *text, struct error *error)
{
    TR_AUTOFREE char *path = tr_path(folder, name);

    return tr_write_file(path, text, 0644, error);
}

bool tr_cmake_prepare(const char *site, const char *folder, struct error *error)
{
    TR_AUTOFREE char *queries = tr_path(folder, ".cmake/api/v1/query");

    return tr_make_folder(queries, error) && write_in(queries, "codemodel-v2", "", error) &&
           write_in(site, TR_CMAKE_SETTINGS, settings_script, error) &&
           write_in(site, "stand_ins.cmake", stand_ins_script, error);
}

/* Each entry is NAME:TYPE=VALUE. */
static const char *value_of(const struct strings *entries, const char *name)
{
    for (size_t i = 0; i < entries->count; i++) {
        const char *entry = entries->items[i], *equals = strchr(entry, '=');

        if (equals && tr_starts_with(entry, name) && entry[strlen(name)] == ':')
            return equals + 1;
    }
    return "";
}

static const char *among(const struct strings *types, const char *wanted)
{
    for (size_t i = 0; i < types->count; i++)
        if (strcasecmp(types->items[i], wanted) == 0)
            return types->items[i];
    return NULL;
}

static struct strings read_cache(const char *folder)
{
    TR_AUTOFREE char *path = tr_path(folder, "CMakeCache.txt"), *text = tr_contents(path);
    struct strings entries = {0};

    tr_strings_split(&entries, text, "\n");
    return entries;
}

/* Those that start with BENCHMARK_ are Google Benchmark's own. */
void tr_cmake_switches(const char *folder, struct strings *arguments)
{
    TR_AUTO(strings) entries = read_cache(folder);

    for (size_t i = 0; i < entries.count; i++) {
        char *value = entries.items[i], *name = strsep(&value, ":");

        if (value && !strchr(name, ' ') && strcasestr(name, "bench") &&
            !tr_starts_with(name, "BENCHMARK_") && tr_starts_with(value, "BOOL=") &&
            !tr_is_among(value + strlen("BOOL="), TR_WORDS("ON", "On", "on", "TRUE", "YES", "1")))
            tr_strings_addf(arguments, "-D%s=ON", name);
    }
}

char *tr_cmake_build_type(const char *folder, const char *chosen, bool by_default)
{
    TR_AUTO(strings) entries = read_cache(folder), types = {0};
    const char *generator = value_of(&entries, "CMAKE_GENERATOR");
    const char *type = value_of(&entries, "CMAKE_BUILD_TYPE");

    if (strstr(generator, "Multi-Config") || tr_same(generator, "Xcode"))
        tr_strings_split(&types, value_of(&entries, "CMAKE_CONFIGURATION_TYPES"), ";");
    if (types.count) {
        const char *usual = among(&types, value_of(&entries, "CMAKE_DEFAULT_BUILD_TYPE"));

        type = by_default && usual ? usual : among(&types, *type ? type : "Release");
        type = chosen ? chosen : type ? type : usual ? usual : types.items[0];
    }
    return *type ? tr_copy(type) : NULL;
}

void tr_cmake_targets(const char *folder, struct strings *names, struct strings *files)
{
    TR_AUTOFREE char *place = tr_path(folder, ".cmake/api/v1/reply");
    TR_AUTO(strings) replies = {0};

    tr_list_folder(place, &replies);
    for (size_t i = 0; i < replies.count; i++) {
        TR_AUTOFREE char *path = tr_path(place, replies.items[i]);
        json_auto_t *reply =
            tr_starts_with(replies.items[i], "target-") ? json_load_file(path, 0, NULL) : NULL;
        json_t *artifact = json_array_get(json_object_get(reply, "artifacts"), 0);
        const char *name = tr_json_text(reply, "name");
        const char *file = tr_json_text(artifact, "path");

        if (name) {
            tr_strings_add(names, name);
            tr_strings_add(files, file ? file : "");
        }
    }
}
