/* Finds the benchmark executables and the shared libraries that a build made. */
#include "tool/sides/products.h"

#include "base/memory.h"
#include "tool/sides/link.h"
#include "tool/sides/tree.h"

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
           (tr_file_holds(path, "tare_main") || tr_file_holds(path, "tare_gbench_") ||
            tr_file_holds(path, "--in-process"));
}

/* It has the library's flags, or else names the shared library's function for reading them. */
bool tr_is_google_benchmark(const char *path)
{
    return can_run(path) && tr_file_kind(path) == FILE_BINARY && !tr_is_benchmark(path) &&
           !tr_same(tr_base_name(path), "tare") &&
           (tr_file_holds(path, "benchmark_min_time") ||
            tr_file_holds(path, "_ZN9benchmark10Initialize") ||
            tr_file_holds(path, "libbenchmark_main."));
}

/* Whether the file lies in a copy of tare that the project carries. */
static bool is_carried(const struct site *site, const char *path)
{
    TR_AUTOFREE char *folder = realpath(path, NULL);
    bool carried = false;

    while (!carried && folder && tr_below(site->folder, folder) && !tr_below(folder, site->here) &&
           !tr_same_file(folder, site->here)) {
        carried = tr_exists(folder, "include/tare.h") && tr_exists(folder, "framework/registry");
        *strrchr(folder, '/') = '\0';
    }
    return carried;
}

/* One of tare's own examples or tests has no source of the project's. A call's first read is its
 * source. */
static bool is_tares_own(const struct site *site, const struct link *link,
                         const struct records *calls)
{
    bool carried = false, others = false;

    for (size_t i = 1; !others && i < link->words.count; i++) {
        if (link->roles[i] != ROLE_OBJECT)
            continue;

        TR_AUTOFREE char *object = tr_path(link->folder, link->words.items[i]);

        for (const struct strings *call = calls->items; call < calls->items + calls->count; call++)
            if (call->count > CALL_READS &&
                tr_same(tr_base_name(call->items[CALL_OUTPUT]), tr_base_name(object)) &&
                tr_same_file(call->items[CALL_OUTPUT], object))
                *(is_carried(site, call->items[CALL_READS]) ? &carried : &others) = true;
    }
    return carried && !others;
}

/* The link that made the file. If there is none, it may be `copied` from what another made. */
static const struct link *link_of(const struct links *links, const char *path, bool *copied)
{
    struct stat status;
    bool is_alias = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);

    for (size_t i = 0; !is_alias && i < links->count; i++)
        if (tr_same_file(links->items[i].output, path))
            return &links->items[i];

    uint64_t digest = tr_hash_file(TR_HASH_START, path);

    for (size_t i = 0; !*copied && i < links->count; i++)
        *copied = tr_same_file(links->items[i].output, path) ||
                  tr_hash_file(TR_HASH_START, links->items[i].output) == digest;
    return NULL;
}

/* Drops tare's own, and the copies and aliases of others, unless only such are there. */
static void keep_own(const struct site *site, struct strings *found)
{
    TR_AUTO(records) calls = tr_records_read(site->folder, "calls");
    TR_AUTO(strings) originals = {0}, copies = {0};
    TR_AUTO(links) links = tr_links_read(site->folder, NULL);

    for (size_t i = 0; i < found->count; i++) {
        TR_AUTOFREE char *whole = tr_path(site->output, found->items[i]);
        bool copied = false;
        const struct link *link = link_of(&links, whole, &copied);

        if (link ? !is_tares_own(site, link, &calls) : !is_carried(site, whole))
            tr_strings_add(copied ? &copies : &originals, found->items[i]);
    }
    tr_strings_free(found);
    tr_strings_add_all(found, originals.count ? TR_WORDS_OF(originals) : TR_WORDS_OF(copies));
}

void tr_find_benchmarks(const struct site *site, const char *bench, struct strings *found)
{
    TR_AUTO(strings) paths = {0};
    TR_AUTOFREE char *exact = tr_path(site->output, bench ? bench : "");

    if (bench && can_run(exact))
        tr_strings_add(found, bench);
    else
        tr_list_tree(site->output, "", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        TR_AUTOFREE char *whole = tr_path(site->output, path);

        /* By its name alone, a benchmark is still found on the side where it lay elsewhere. */
        if ((!bench || tr_same(tr_base_name(path), tr_base_name(bench))) && !is_foreign(path) &&
            tr_is_benchmark(whole))
            tr_strings_add(found, path);
    }
    if (paths.count)
        keep_own(site, found);
}

void tr_find_google_benchmarks(const struct site *site, struct strings *found)
{
    TR_AUTO(strings) paths = {0};

    tr_list_tree(site->output, "", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        TR_AUTOFREE char *whole = tr_path(site->output, paths.items[i]);

        if (!is_foreign(paths.items[i]) && tr_is_google_benchmark(whole))
            tr_strings_add(found, paths.items[i]);
    }
}

void tr_find_libraries(const struct site *site, const struct snapshot *sources, const char *program,
                       struct strings *found)
{
    TR_AUTO(strings) paths = {0}, others = {0};
    TR_AUTO(links) links = tr_links_read(site->folder, program);

    tr_list_tree(site->folder, "", &paths);
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i], *source = tr_below("tree", path);
        TR_AUTOFREE char *whole = tr_path(site->folder, path);
        bool is_library =
            has_library_name(path) && !tr_is_probe(path) && tr_file_kind(whole) == FILE_BINARY;

        if (is_library && (tr_links_make(&links, whole) || tr_links_use(&links, whole)))
            tr_strings_add(found, whole);
        else if (is_library && !(source && tr_snapshot_has(sources, source)))
            tr_strings_add(&others, whole);
    }
    tr_strings_add_all(found, TR_WORDS_OF(others));
}
