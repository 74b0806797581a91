/* Whichever way a project gets Google Benchmark, it ends in a header and a library. So tare's
 * header is put first on every C++ call, and tare's libraries take the real ones' place in a link
 * that needs them. A copy that the project carries is compiled as empty files. */
#include "tool/sides/gbench.h"

#include "base/memory.h"
#include "os/self.h"
#include "tool/sides/call.h"
#include "tool/sides/gbench_places.h"
#include "tool/sides/products.h"
#include "tool/sides/tree.h"

#include <fnmatch.h>
#include <string.h>

#define REAL_GUARD "BENCHMARK_BENCHMARK_H_"

static const char header[] = "benchmark/benchmark.h";

/* Every object that was compiled with tare's header has this symbol. */
static const char symbol_mark[] = "tare_gbench_suite_";

struct layer {
    char *headers, *core_headers;
    char *libraries;
};

/* Beside this program: in the folder where it was built, or else in its installation. */
static struct layer find_layer(void)
{
    TR_AUTO(strings) self = {0}, arguments = {0};
    TR_AUTOFREE char *real =
        tr_own_command(&self, &arguments, NULL) ? realpath(self.items[0], NULL) : NULL;
    TR_AUTOFREE char *folder = tr_parent(real ? real : "/");
    struct layer layer;

    if (tr_exists(folder, "libtare-gbench.a")) {
        layer.core_headers = tr_copy(TR_SOURCES "/include");
        layer.libraries = tr_copy(folder);
    } else {
        TR_AUTOFREE char *prefix = tr_path(folder, TR_BIN_TO_PREFIX);
        TR_AUTOFREE char *plain = realpath(prefix, NULL);

        layer.core_headers = tr_path(plain ? plain : prefix, TR_INCLUDEDIR);
        layer.libraries = tr_path(plain ? plain : prefix, TR_LIBDIR);
    }
    layer.headers = tr_path(layer.core_headers, "tare-gbench");
    return layer;
}

static bool has_cxx(const struct strings *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *extension = strrchr(files->items[i], '.');

        if (extension && tr_is_among(extension, TR_WORDS(".cc", ".cpp", ".cxx", ".c++", ".C", ".mm",
                                                         ".cu", ".h", ".hh", ".hpp", ".hxx")))
            return true;
    }
    return false;
}

/* A project may have a header of that name that is its own, or may have chosen tare's already. */
static bool finds_another_header(const struct strings *options)
{
    for (size_t i = 0; i < options->count; i++) {
        for (const char *const *flag = TR_WORDS("-I", "-isystem"); *flag; flag++) {
            if (!tr_starts_with(options->items[i], *flag))
                continue;

            const char *joined = options->items[i] + strlen(*flag);
            TR_AUTOFREE char *path = tr_path(
                *joined || i + 1 == options->count ? joined : options->items[i + 1], header);
            bool found = tr_is_regular(path);
            bool googles = tr_file_holds(path, REAL_GUARD);

            if (found)
                return !googles;
        }
    }
    return false;
}

/* A source that names the real header by its path gets tare's first, with the real one's guard. */
static void add_header(const struct layer *layer, const struct call *call, struct strings *first)
{
    bool by_path = false;

    for (size_t i = 0; i < call->sources.count; i++)
        by_path =
            by_path || tr_file_holds(call->sources.items[i], "include/benchmark/benchmark.h\"");
    /* tare's own folder may hold other packages' headers, so it comes last. */
    tr_strings_add_all(first, TR_WORDS("-I", layer->headers, "-idirafter", layer->core_headers));
    if (by_path) {
        tr_strings_add_all(first, TR_WORDS("-D" REAL_GUARD, "-include"));
        tr_strings_addf(first, "%s/%s", layer->headers, header);
    }
}

/* The library's sources become empty files, and its tests empty programs. */
static bool empty_if_googles(const char *site, char **source)
{
    TR_AUTOFREE char *folder = tr_parent(*source);
    bool in_library = tr_exists(folder, "benchmark_api_internal.h");
    bool googles = in_library || tr_exists(folder, "../src/benchmark_api_internal.h");
    TR_AUTOFREE char *stubs = tr_path(site, in_library ? "empty" : "empty-programs");
    TR_AUTOFREE char *stub = tr_path(stubs, tr_base_name(*source));

    if (googles && !tr_exists(stub, "") && tr_make_folder(stubs, NULL))
        tr_write_file(stub, in_library ? "" : "__attribute__((weak)) int main() {}\n", 0644, NULL);
    if (googles)
        tr_replace(source, stub);
    return googles;
}

static bool is_real_library(const char *word)
{
    const char *given = tr_starts_with(word, "-l:") ? word + 3 : tr_base_name(word);

    for (const char *const *name =
             TR_WORDS("-lbenchmark", "-lbenchmark_main", "libbenchmark.*", "libbenchmark_main.*");
         *name; name++)
        if (fnmatch(*name, given, 0) == 0)
            return !tr_file_holds(word, symbol_mark);
    return false;
}

/* A call that compiles as well has no objects yet to tell by. */
static bool needs_layer(const char *site, const struct call *call)
{
    bool used = tr_gbench_was_used(site), needs = false;

    for (size_t i = 0; i < call->others.count; i++)
        if (strstr(call->others.items[i], "tare-gbench"))
            return false;
    for (size_t i = 0; !needs && i < call->others.count; i++)
        needs = is_real_library(call->others.items[i])
                    ? used || has_cxx(&call->sources)
                    : used && tr_file_holds(call->others.items[i], symbol_mark);
    for (size_t i = 0; !needs && i < call->sources.count; i++)
        needs = tr_file_holds(call->sources.items[i], header);
    return needs;
}

/* The linker takes the main only if the program has none. */
static void add_libraries(const struct layer *layer, struct strings *words)
{
    if (tr_strings_has(words, "-x"))
        tr_strings_add_all(words, TR_WORDS("-x", "none"));
    if (!tr_strings_has(words, "-shared") && !tr_strings_has(words, "-dynamiclib"))
        tr_strings_addf(words, "%s/libtare-gbench-main.a", layer->libraries);
    tr_strings_addf(words, "%s/libtare-gbench.a", layer->libraries);
    if (tr_strings_has(words, "-static") || tr_strings_has(words, "-static-pie")) {
        tr_strings_addf(words, "%s/libtare.a", layer->libraries);
        tr_strings_split(words, TR_JANSSON_FLAGS, "\n");
        tr_strings_add(words, "-ldl");
    } else {
        tr_strings_addf(words, "%s/" TR_SHARED_LIBRARY, layer->libraries);
        tr_strings_addf(words, "-Wl,-rpath,%s", layer->libraries);
    }
    tr_strings_add_all(words, TR_WORDS("-lm", "-pthread"));
}

static bool rewrite(const char *site, const struct layer *layer, bool links, struct strings *words)
{
    struct strings kept = {0};
    bool changed = links;

    for (size_t i = 0; i < words->count; i++) {
        bool is_value =
            i > 0 && (tr_takes_value(words->items[i - 1]) || tr_same(words->items[i - 1], "-o"));

        if (!is_value && tr_role_of(words->items[i]) == ROLE_SOURCE)
            changed |= empty_if_googles(site, &words->items[i]);
        if (is_value || !links || tr_role_of(words->items[i]) != ROLE_LIBRARY ||
            !is_real_library(words->items[i]))
            tr_strings_add(&kept, words->items[i]);
    }
    if (links)
        add_libraries(layer, &kept);
    tr_strings_free(words);
    *words = kept;
    return changed;
}

bool tr_gbench_substitute(const char *site, const char *folder, struct strings *words,
                          struct strings *first)
{
    if (tr_is_probe(folder) || tr_same(getenv(TR_GBENCH_VARIABLE), "0"))
        return false;

    struct layer layer = find_layer();
    struct call call;
    bool changed = false;

    tr_call_parse(words, &call);
    if (tr_exists(layer.headers, header) && !finds_another_header(&call.options)) {
        if (has_cxx(&call.sources) || has_cxx(&call.others))
            add_header(&layer, &call, first);
        changed = rewrite(site, &layer, call.links && needs_layer(site, &call), words);
    }
    tr_call_free(&call);
    free(layer.headers);
    free(layer.core_headers);
    free(layer.libraries);
    return changed;
}

/* A header that was precompiled is not among the reads. */
void tr_gbench_note_use(const char *site, const struct strings *reads, const char *object)
{
    TR_AUTOFREE char *note = tr_path(site, "gbench");
    bool used = tr_file_holds(object, symbol_mark);

    for (size_t i = 0; i < reads->count; i++)
        used = used || strstr(reads->items[i], "/benchmark/tare/state.h");
    if (used)
        tr_write_file(note, "", 0644, NULL);
}

bool tr_gbench_was_used(const char *site)
{
    return tr_exists(site, "gbench");
}
