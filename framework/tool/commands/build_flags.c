/* Defines and checks the flags for building commits. */
#include "tool/commands/build_flags.h"

#include "main/command.h"
#include "main/progress.h"

#include <ctype.h>

enum { DEFAULT_LAYOUTS = 32 };

static bool set_layouts(void *field, const char *value, struct error *error)
{
    struct layout_count *layouts = field;

    layouts->given = true;
    return tr_flag_count(&layouts->most, value, error) &&
           (layouts->most <= TR_MOST_LAYOUTS || TR_FAIL(error, "the most is %d", TR_MOST_LAYOUTS));
}

const struct flag tr_build_flags[] = {
    {"bench", "PATH", tr_flag_each, offsetof(struct builder, recipe.benches),
     "take only this benchmark executable; may be repeated"},
    {"target", "NAME", tr_flag_each, offsetof(struct builder, recipe.targets),
     "build only this target of meson or CMake; may be repeated"},
    {"preset", "NAME", tr_flag_text, offsetof(struct builder, recipe.preset),
     "a configure preset or a build preset of CMake"},
    {"configure", "ARG", tr_flag_each, offsetof(struct builder, recipe.configure),
     "an argument for meson setup or cmake; may be repeated"},
    {"build", "CMD", tr_flag_text, offsetof(struct builder, recipe.command),
     "build with this shell command, in place of meson or CMake"},
    {"suite", "PATH", tr_flag_each, offsetof(struct builder, suite_flags),
     "take this from the working tree on every side; may be repeated"},
    {"layouts", "N", set_layouts, offsetof(struct builder, layouts),
     "links of each side (32, or fewer if slow); 1 takes them as built"},
    {"cache", "DIR", tr_flag_text, offsetof(struct builder, cache_flag),
     "where to build, and to keep ccache's objects (~/.cache/tare)"},
    {"no-cache", NULL, tr_flag_switch, offsetof(struct builder, rebuild),
     "compile everything afresh, and keep nothing"},
    {0},
};

static bool add_variable(void *variables, const char *value, struct error *error)
{
    size_t length = 0;

    while (isalnum((unsigned char)value[length]) || value[length] == '_')
        length++;
    if (!length || value[length] != '=' || isdigit((unsigned char)*value))
        return TR_FAIL(error, "'%s' is not NAME=VALUE, such as CC=clang", value);
    tr_strings_add(variables, value);
    return true;
}

const struct flag tr_side_flags[] = {
    {"old-env", "K=V", add_variable, offsetof(struct builder, variations[0].variables),
     "a variable for the old side's build alone; may be repeated"},
    {"new-env", "K=V", add_variable, offsetof(struct builder, variations[1].variables),
     "the same for the new side"},
    {"old-configure", "ARG", tr_flag_each, offsetof(struct builder, variations[0].configure),
     "as --configure, for the old side alone"},
    {"new-configure", "ARG", tr_flag_each, offsetof(struct builder, variations[1].configure),
     "the same for the new side"},
    {"last", NULL, tr_flag_switch, offsetof(struct builder, from_last),
     "the old side is the working tree as the last tare diff measured it"},
    {0},
};

struct builder tr_default_builder(void)
{
    return (struct builder){
        .layouts.most = DEFAULT_LAYOUTS, .progress = tr_say, .waiting = tr_show_status};
}

bool tr_check_build_flags(struct builder *builder, const struct command_flags *commands,
                          struct run_options *options, struct error *error)
{
    builder->options = options;
    if (!tr_harness_words(commands, options, &builder->harness, error))
        return false;
    if (builder->recipe.command && builder->recipe.configure.count)
        return TR_FAIL(error, "--configure is for meson and CMake: put its argument in --build");
    if (builder->recipe.command && builder->recipe.targets.count)
        return TR_FAIL(error, "--target is for meson and CMake: name the target in --build");
    if (builder->recipe.command && builder->recipe.preset)
        return TR_FAIL(error, "--preset is for CMake: name the preset in --build, or drop --build");
    for (size_t i = 0; builder->recipe.command && i < 2; i++)
        if (builder->variations[i].configure.count)
            return TR_FAIL(error,
                           "--%s-configure is for meson and CMake\n"
                           "  with --build, set a variable that the command uses: --%s-env K=V",
                           i ? "new" : "old", i ? "new" : "old");
    for (size_t i = 0; i < builder->recipe.benches.count; i++)
        if (builder->recipe.benches.items[i][0] == '/')
            return TR_FAIL(error, "--bench: each side is built in a folder of its own, so the path "
                                  "must be relative");
    return true;
}
