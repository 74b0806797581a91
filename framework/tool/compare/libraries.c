/* Sets the libraries that a side has against those that its processes loaded. */
#include "tool/compare/libraries.h"

#include "base/memory.h"
#include "os/files.h"

#include <string.h>

char *tr_library_path(const struct side_program *side)
{
    const char *given = getenv("LD_LIBRARY_PATH");
    TR_AUTO(strings) folders = {0};

    if (!given || !*given || !side->libraries)
        return NULL;
    for (const char *const *library = side->libraries; *library; library++) {
        TR_AUTOFREE char *folder = tr_parent(*library);

        tr_strings_add_once(&folders, folder);
    }
    tr_strings_add(&folders, given);
    return tr_strings_join(&folders, ":");
}

/* The length of "libz" in "/lib/libz.so.1"; or 0 if it is no library. */
static size_t stem_length(const char *path)
{
    const char *name = tr_base_name(path), *suffix = strstr(name, ".so");

    return suffix && (!suffix[3] || suffix[3] == '.') ? (size_t)(suffix - name) : 0;
}

static bool has_stem(const char *path, const char *stem, size_t length)
{
    return length && stem_length(path) == length && strncmp(tr_base_name(path), stem, length) == 0;
}

/* Each layout has its own copies of the side's libraries, in its executable's folder. */
static bool is_beside_executable(const struct side_program *side, const char *path)
{
    TR_AUTOFREE char *folder = tr_parent(path);
    bool beside = false;

    for (size_t i = 0; !beside && i < side->executables->count; i++) {
        TR_AUTOFREE char *own = tr_parent(side->executables->items[i]);

        beside = tr_same_file(own, folder);
    }
    return beside;
}

static bool is_stand_in(const struct side_program *side, const char *path)
{
    bool namesake = false;

    for (const char *const *own = side->libraries; own && *own; own++) {
        if (!has_stem(path, tr_base_name(*own), stem_length(*own)))
            continue;
        if (tr_same_file(path, *own))
            return false;
        namesake = true;
    }
    return namesake && !is_beside_executable(side, path);
}

bool tr_loads_its_own(const struct program *program, const struct side_program *side,
                      struct error *error)
{
    const struct strings *loaded = &program->identity.loaded;

    for (size_t i = 0; i < loaded->count; i++)
        if (is_stand_in(side, loaded->items[i]))
            return TR_FAIL(error,
                           "%s loaded %s, and not its own copy of that library\n"
                           "  look at LD_PRELOAD, the executable's RPATH, and any dlopen",
                           side->label, loaded->items[i]);
    return true;
}

/* The system's, a compiler's, one that tare itself brings, or a kernel in a driver's cache. */
static bool is_common(const struct program *program, const char *path)
{
    for (const char *const *folder = TR_WORDS("/lib", "/usr/lib", "/nix/store/", "/gnu/store/");
         *folder; folder++)
        if (tr_starts_with(path, *folder))
            return true;
    for (const char *const *stem = TR_WORDS(
             "libtare", "libjansson", "libc", "libm", "libstdc++", "libc++", "libc++abi",
             "libunwind", "libgcc_s", "libatomic", "libgomp", "libomp", "libcudart", "libcupti");
         *stem; stem++)
        if (has_stem(path, *stem, strlen(*stem)))
            return true;
    return strstr(path, "/.cache/pocl/") || tr_strings_has(&program->options->plugins, path);
}

void tr_find_shared_libraries(const struct program_pair *pair, struct strings *warnings)
{
    const struct strings *loaded = &pair->sides[1].identity.loaded;
    const struct side_program *given = pair->given;
    TR_AUTO(strings) shared = {0};

    /* Where tare did the builds, it knows which libraries are the project's. */
    for (size_t i = 0; !given[0].commit && i < loaded->count; i++)
        if (stem_length(loaded->items[i]) && !is_common(&pair->sides[1], loaded->items[i]) &&
            tr_strings_has(&pair->sides[0].identity.loaded, loaded->items[i]))
            tr_strings_add(&shared, loaded->items[i]);

    TR_AUTOFREE char *list = tr_name_some(&shared, TR_A_FEW);

    if (shared.count)
        tr_strings_addf(warnings, "both sides loaded the very same %s, so no change there can show",
                        list);
}
