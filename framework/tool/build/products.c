/* Finds the benchmark executables and the shared libraries that a build made. */
#include "tool/build/products.h"

#include "base/memory.h"
#include "tool/build/link.h"
#include "tool/build/tree.h"

#include <string.h>
#include <unistd.h>

static bool has_library_name(const char *path)
{
    const char *name = tr_base_name(path), *extension = strrchr(name, '.');

    return strstr(name, ".so.") || tr_same(extension, ".so") || tr_same(extension, ".dylib");
}

static bool can_run(const char *path)
{
    return access(path, X_OK) == 0 && tr_is_program(path) && !has_library_name(path);
}

bool tr_is_probe(const char *path)
{
    return strstr(path, "CMakeFiles/") || strstr(path, "meson-private/");
}

/* Trials, and others' projects. */
static bool is_foreign(const char *path)
{
    return tr_is_probe(path) || strstr(path, "subprojects/") || strstr(path, "_deps/");
}

/* A stripped static program has lost the function's name, but still has the help. */
bool tr_is_benchmark(const char *path)
{
    return can_run(path) && tr_file_kind(path) == FILE_BINARY &&
           !tr_same(tr_base_name(path), "tare") &&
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
            tr_is_benchmark(whole))
            tr_strings_add(found, path);
        free(whole);
    }
    tr_strings_free(&paths);
    free(exact);
}

void tr_find_libraries(const struct site *site, const struct snapshot *sources, const char *program,
                       struct strings *found)
{
    char *records = tr_path(site->folder, "links");
    struct strings paths = {0}, others = {0};
    struct links links = {0};

    tr_links_read(records, program, &links);
    tr_list_tree(site->folder, "", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *source = tr_below("tree", path);
        char *whole = tr_path(site->folder, path);
        bool is_library =
            has_library_name(path) && !tr_is_probe(path) && tr_file_kind(whole) == FILE_BINARY;

        if (is_library && (tr_links_make(&links, whole) || tr_links_use(&links, whole)))
            tr_strings_add(found, whole);
        else if (is_library && !(source && tr_snapshot_has(sources, source)))
            tr_strings_add(&others, whole);
        free(whole);
    }
    tr_strings_add_all(found, TR_WORDS_OF(others));
    tr_links_free(&links);
    tr_strings_free(&others);
    tr_strings_free(&paths);
    free(records);
}
