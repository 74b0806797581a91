/* Defines and checks the flags for building commits. */
#include "tool/commands/build_flags.h"

#include "main/command.h"

enum { DEFAULT_LAYOUTS = 32, MOST_LAYOUTS = 1000 };

const struct flag tr_build_flags[] = {
    {"bench", "PATH", tr_flag_each, offsetof(struct builder, recipe.benches),
     "a benchmark executable, of several; may be repeated"},
    {"configure", "ARG", tr_flag_each, offsetof(struct builder, recipe.configure),
     "an argument for meson setup or cmake; may be repeated"},
    {"build", "CMD", tr_flag_text, offsetof(struct builder, recipe.command),
     "build with this shell command, in place of meson or CMake"},
    {"layouts", "N", tr_flag_count, offsetof(struct builder, layouts),
     "links of each side (default 32); 1 takes them as built"},
    {"cache", "DIR", tr_flag_text, offsetof(struct builder, cache_flag),
     "where builds are kept (default ~/.cache/tare)"},
    {"no-cache", NULL, tr_flag_switch, offsetof(struct builder, rebuild),
     "build both sides afresh, and keep neither"},
    {0},
};

struct builder tr_default_builder(void)
{
    return (struct builder){.layouts = DEFAULT_LAYOUTS, .progress = tr_say};
}

bool tr_check_build_flags(const struct builder *builder, struct error *error)
{
    if (builder->layouts > MOST_LAYOUTS)
        return TR_FAIL(error, "--layouts: the most is %d", MOST_LAYOUTS);
    if (builder->recipe.command && builder->recipe.configure.count)
        return TR_FAIL(error, "--configure is for meson and CMake: put its argument in --build");
    for (size_t i = 0; i < builder->recipe.benches.count; i++)
        if (builder->recipe.benches.items[i][0] == '/')
            return TR_FAIL(error, "--bench: each side is built in a folder of its own, so the path "
                                  "must be relative");
    return true;
}
