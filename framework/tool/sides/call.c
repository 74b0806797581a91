/* Reads a compiler's arguments, and the records of its calls. */
#include "tool/sides/call.h"

#include "base/memory.h"
#include "os/input.h"
#include "tool/sides/tree.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_FILE = 8 }; /* of those that name another with @ */

bool tr_takes_value(const char *option)
{
    return tr_is_among(
        option, TR_WORDS("-B", "-D", "-I", "-L", "-T", "-U", "-e", "-u", "-x", "-z", "-MF", "-MQ",
                         "-MT", "-Xassembler", "-Xclang", "-Xlinker", "-Xpreprocessor", "-arch",
                         "-compatibility_version", "-current_version", "-framework", "-idirafter",
                         "-imacros", "-include", "-install_name", "-iquote", "-isysroot",
                         "-isystem", "-mllvm", "-rpath", "-target", "--param", "--sysroot"));
}

enum role tr_role_of(const char *word)
{
    const char *extension = strrchr(tr_base_name(word), '.');

    if (word[0] == '-')
        return tr_starts_with(word, "-l") ? ROLE_LIBRARY : ROLE_OPTION;
    if (!extension)
        return ROLE_LIBRARY;
    if (tr_is_among(extension, TR_WORDS(".o", ".obj", ".lo")))
        return ROLE_OBJECT;
    return tr_is_among(extension, TR_WORDS(".c", ".cc", ".cpp", ".cxx", ".C", ".s", ".S"))
               ? ROLE_SOURCE
               : ROLE_LIBRARY;
}

static bool starts_with_any(const char *word, const char *const *prefixes)
{
    while (*prefixes && !tr_starts_with(word, *prefixes))
        prefixes++;
    return *prefixes;
}

/* With these a compiler names other files after its output, or tells of itself. */
static bool is_unusual(const char *option)
{
    return tr_is_among(option, TR_WORDS("-", "-v", "-###", "--version", "--help")) ||
           starts_with_any(option, TR_WORDS("-x", "-dump", "-print", "-save-temps", "-coverage",
                                            "--coverage", "-ftest-coverage", "-fprofile",
                                            "-fbranch-probabilities", "-gsplit-dwarf", "-fmodule",
                                            "-fsyntax-only"));
}

void tr_call_parse(const struct strings *words, struct call *call)
{
    bool stops = false;

    *call = (struct call){.plain = true};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        const char *next = i + 1 < words->count ? words->items[i + 1] : NULL;
        enum role role = tr_role_of(word);

        if (role != ROLE_OPTION) {
            tr_strings_add(role == ROLE_SOURCE ? &call->sources : &call->others, word);
        } else if (tr_starts_with(word, "-o")) {
            call->output = word[2] ? word + 2 : next;
            i += !word[2];
        } else if (tr_same(word, "-c")) {
            call->compiles = true;
        } else {
            stops = stops || tr_is_among(word, TR_WORDS("-E", "-S", "-M", "-MM"));
            call->lists_headers |=
                tr_is_among(word, TR_WORDS("-MD", "-MMD")) || tr_starts_with(word, "-Wp,-M");
            call->plain = call->plain && !is_unusual(word);
            if (tr_starts_with(word, "-MF"))
                call->rule = word[3] ? word + 3 : next;
            if (tr_starts_with(word, "-Wp,-M"))
                call->rule = strrchr(word, ',') + 1;
            tr_strings_add(&call->options, word);
            if (tr_takes_value(word) && i + 1 < words->count)
                tr_strings_add(&call->options, words->items[++i]);
        }
    }
    call->links = !stops && !call->compiles;
    call->compiles = !stops && call->compiles;
    call->plain = call->plain && !stops;
}

void tr_call_free(struct call *call)
{
    tr_strings_free(&call->options);
    tr_strings_free(&call->sources);
    tr_strings_free(&call->others);
}

/* The last two are nvcc's names for its temporary files. */
static bool shapes_code(const char *option)
{
    return starts_with_any(option, TR_WORDS("-Wl,", "-Wa,", "-Wp,-D", "-Wp,-U")) ||
           !(strstr(option, "-prefix-map=") ||
             starts_with_any(option,
                             TR_WORDS("-I", "-L", "-M", "-W", "-w", "-g", "-isystem", "-iquote",
                                      "-idirafter", "-pipe", "-pedantic", "-fdiagnostics",
                                      "-fcolor-diagnostics", "-Qunused", "-DTARE_TOP_",
                                      "-DFATBINFILE=", "-DREGISTERLINKBINARYFILE=")));
}

char *tr_code_flags(const struct strings *options, bool optimises)
{
    struct text text = {0};
    const char *level = "";

    for (size_t i = 0; i < options->count; i++)
        if (tr_starts_with(options->items[i], "-O") &&
            !(i && tr_takes_value(options->items[i - 1])))
            level = options->items[i];
    if (*level ? tr_same(level, "-O0") : !optimises)
        tr_text_add(&text, "unoptimised");
    if (*level)
        tr_text_add_item(&text, " ", "%s", level);
    for (size_t i = 0; i < options->count; i++) {
        const char *option = options->items[i];
        const char *value = tr_takes_value(option) ? options->items[++i] : NULL;

        if (shapes_code(option) && !tr_starts_with(option, "-O"))
            tr_text_add_item(&text, " ", "%s%s%s", option, value ? " " : "", value ? value : "");
    }
    return tr_text_take(&text);
}

static void add_argument(const char *word, size_t depth, struct strings *words)
{
    TR_AUTO(text) file = {0};
    struct text inner = {0};
    char quote = 0;

    if (*word != '@' || depth == DEEPEST_FILE || !tr_is_regular(word + 1) ||
        !tr_read_bytes(word + 1, SIZE_MAX, &file, NULL))
        tr_strings_add(words, word);
    for (const char *at = file.data; at; at = *at ? at + 1 : NULL) {
        if (*at == '\\' && at[1]) {
            tr_text_add_bytes(&inner, ++at, 1);
        } else if (*at && (quote ? *at == quote : *at == '"' || *at == '\'')) {
            quote = (char)(quote ? 0 : *at);
            tr_text_add(&inner, "");
        } else if (*at && (quote || !isspace((unsigned char)*at))) {
            tr_text_add_bytes(&inner, at, 1);
        } else if (inner.data) {
            add_argument(inner.data, depth + 1, words);
            tr_text_free(&inner);
        }
    }
}

void tr_add_argument(const char *word, struct strings *words)
{
    add_argument(word, 0, words);
}

static void add_file(const char *folder, const char *word, struct strings *paths)
{
    TR_AUTOFREE char *path = tr_path(folder, word);

    if (!tr_below("/dev", path) && tr_is_regular(path))
        tr_strings_add(paths, path);
}

void tr_rule_files(const char *rule, const char *folder, struct strings *paths)
{
    TR_AUTO(text) word = {0};

    for (const char *at = rule; *at; at++) {
        bool escape =
            (at[0] == '\\' && at[1] && strchr(" \t#:", at[1])) || tr_starts_with(at, "$$");

        if (escape || !strchr(" \n", *at)) {
            at += escape;
            tr_text_add_bytes(&word, at, 1);
        } else if (word.length) {
            add_file(folder, word.data, paths);
            tr_text_free(&word);
        }
    }
}

struct records tr_records_read(const char *folder, const char *kind)
{
    TR_AUTOFREE char *place = tr_path(folder, kind);
    TR_AUTO(strings) names = {0};
    struct records records = {0};

    tr_list_folder(place, &names);
    for (size_t i = 0; i < names.count; i++) {
        TR_AUTOFREE char *path = tr_path(place, names.items[i]);
        struct strings record = {0};

        tr_read_words(path, &record);
        if (record.count >= CALL_READS)
            *TR_PUSH(records.items, records.count) = record;
        else
            tr_strings_free(&record);
    }
    return records;
}

void tr_records_free(struct records *records)
{
    for (size_t i = 0; i < records->count; i++)
        tr_strings_free(&records->items[i]);
    free(records->items);
}
