/* Asks nm for a file's symbols, and puts them in order. */
#include "profile/symbols.h"

#include "base/memory.h"
#include "os/child.h"
#include "os/interrupt.h"
#include "profile/disassembly.h"
#include "profile/sources.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

void tr_run_binutils(struct binaries *binaries, const char *const *words, struct strings *lines)
{
    struct command command = {words, .settings = TR_WORDS("LC_ALL=C", "DEBUGINFOD_URLS")};

    if (!tr_child_list(&command, "\n", lines) && !tr_interrupted() &&
        !tr_child_run(&(struct command){.words = TR_WORDS(words[0], "--version")}, NULL)) {
        binaries->lacks_tools = true;
        tr_strings_add_once(&binaries->remarks,
                            "Names and assembly need nm, objdump and addr2line: install binutils.");
    }
}

/* The macro ends the name with its line, which an edit above it would change. */
static char *name_body(char *name)
{
    static const char prefix[] = "tare_case_", parameters[] = "(tare_state*)";
    char *start = strstr(name, prefix);

    if (!start)
        return name;

    char *label = start + strlen(prefix), *end = label, *line;

    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    for (line = end; isdigit((unsigned char)line[-1]);)
        line--;
    if (line == end || line[-1] != '_' || line - 1 <= label)
        return name;

    char *named =
        tr_format("%.*sBENCHMARK(%.*s)%s", (int)(start - name), name, (int)(line - 1 - label),
                  label, end + (tr_starts_with(end, parameters) ? strlen(parameters) : 0));

    free(name);
    return named;
}

char *tr_plain_name(const char *name)
{
    bool demangled = strchr(name, '(');
    const char *clone = strstr(name, " [clone "), *bracket = strstr(name, " (.");
    const char *end = clone     ? clone
                      : bracket ? bracket
                                : name + (*name != '\0') +
                                      strcspn(name + (*name != '\0'), demangled ? "@" : ".@");

    return name_body(tr_copy_bytes(name, (size_t)(end - name)));
}

/* Of several names for one address, the first is the one that a program would use. */
static int by_address(const void *first, const void *second)
{
    const struct symbol *a = first, *b = second;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    if (strspn(a->name, "_") != strspn(b->name, "_"))
        return strspn(a->name, "_") < strspn(b->name, "_") ? -1 : 1;
    return a->is_global != b->is_global ? b->is_global - a->is_global : strcmp(a->name, b->name);
}

static void free_symbol(struct symbol *symbol)
{
    tr_instructions_free(symbol->code, symbol->count);
    free(symbol->name);
    free(symbol->part);
    free(symbol->unit);
}

bool tr_is_stub(const struct symbol *symbol)
{
    return strstr(symbol->part, "@plt") != NULL;
}

/* Assembly may give its functions no size, and its loops plain names. */
static bool is_label_in(const struct symbol *label, const struct symbol *before)
{
    return label->is_label && before->is_code && !before->size && !tr_is_stub(before) &&
           (before->is_global || tr_same(before->unit, label->unit));
}

/* A stub or a function in assembly may have no size, and then reaches to the next symbol. In a
 * stripped file that could take in any number of functions with no name. */
static void put_in_order(struct binary *binary)
{
    struct symbol *symbols = binary->symbols;
    size_t kept = 0;

    qsort(symbols, binary->count, sizeof *symbols, by_address);
    for (size_t i = 0; i < binary->count; i++) {
        struct symbol *last = kept ? &symbols[kept - 1] : NULL;

        if (last && (symbols[i].start < last->start + last->size ||
                     symbols[i].start == last->start || is_label_in(&symbols[i], last)))
            free_symbol(&symbols[i]);
        else
            symbols[kept++] = symbols[i];
    }
    binary->count = kept;
    for (size_t i = 0; i < kept; i++) {
        const uint64_t stub = 16;
        uint64_t room = i + 1 < kept ? symbols[i + 1].start - symbols[i].start : stub;

        if (!symbols[i].size && symbols[i].is_code && tr_is_stub(&symbols[i]))
            symbols[i].size = room < stub ? room : stub;
        else if (!symbols[i].size && symbols[i].is_code && binary->complete)
            symbols[i].size = room;
    }
}

static void keep_units_of_namesakes(struct binary *binary)
{
    TR_AUTO(index) names = {0};
    TR_AUTOFREE bool *namesake = tr_alloc(binary->count, sizeof *namesake);

    for (size_t i = 0; i < binary->count; i++) {
        const struct symbol *symbol = &binary->symbols[i];
        size_t first =
            symbol->is_code && symbol->unit ? tr_index_add(&names, symbol->name, i) : TR_ABSENT;

        if (first != TR_ABSENT && !tr_same(binary->symbols[first].unit, symbol->unit))
            namesake[first] = true;
    }
    for (size_t i = 0; i < binary->count; i++) {
        size_t first = tr_index_find(&names, binary->symbols[i].name);

        if (first == TR_ABSENT || !namesake[first])
            tr_replace(&binary->symbols[i].unit, NULL);
    }
}

enum { NAME, ADDRESS, CLASS, TYPE, SIZE, LINE, SECTION, FIELDS };

/* From the right, as a name may have a bar in it. */
static bool split_fields(char *line, char *fields[FIELDS])
{
    for (size_t i = FIELDS - 1; i > NAME; i--) {
        char *bar = strrchr(line, '|');

        if (!bar)
            return false;
        *bar = '\0';
        fields[i] = tr_trim(bar + 1);
    }
    fields[NAME] = tr_trim(line);
    return *fields[CLASS];
}

/* A thread-local variable has an offset, and no address. */
static void add_symbol(struct binary *binary, char *const fields[FIELDS], const char *unit)
{
    uint64_t start = strtoull(fields[ADDRESS], NULL, 16), size = strtoull(fields[SIZE], NULL, 16);
    char class = *fields[CLASS];

    if (*fields[NAME] && *fields[NAME] != '.' && start && (size || strchr("tTwW", class)) &&
        !tr_same(fields[TYPE], "TLS"))
        *TR_PUSH(binary->symbols, binary->count) =
            (struct symbol){.binary = binary,
                            .name = tr_plain_name(fields[NAME]),
                            .part = tr_copy(fields[NAME]),
                            .unit = class == 't' ? tr_copy(unit) : NULL,
                            .start = start,
                            .size = size,
                            .is_label = class == 't' && !size && tr_same(fields[TYPE], "NOTYPE"),
                            .is_code = strchr("tTwWi", class),
                            .is_global = isupper((unsigned char)class)};
}

/* The line of a source file comes before those of its static symbols, and one with no name before
 * those that the linker has hidden. */
void tr_parse_symbols(struct binary *binary, const struct strings *lines)
{
    TR_AUTOFREE char *unit = NULL;

    for (size_t i = 0; i < lines->count; i++) {
        TR_AUTOFREE char *line = tr_copy(lines->items[i]);
        char *fields[FIELDS];
        bool whole = split_fields(line, fields);

        if (whole && *fields[CLASS] == 'a')
            tr_replace(&unit, *fields[NAME] ? fields[NAME] : NULL);
        else if (whole)
            add_symbol(binary, fields, unit);
    }
    if (binary->count) {
        put_in_order(binary);
        keep_units_of_namesakes(binary);
    }
}

/* Where a distribution keeps the symbols that it strips. The caller frees it. */
static char *debug_file(struct binaries *binaries, const char *path)
{
    static const char label[] = "Build ID: ";
    TR_AUTO(strings) notes = {0};
    char *found = NULL;

    tr_run_binutils(binaries, TR_WORDS("readelf", "--notes", path), &notes);
    for (size_t i = 0; !found && i < notes.count; i++) {
        const char *id = notes.items[i] + strlen(label);

        if (tr_starts_with(notes.items[i], label) && strlen(id) > 2)
            found = tr_format("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    }
    return found;
}

static void list_symbols(struct binaries *binaries, const char *path, const char *which,
                         struct strings *lines)
{
    tr_run_binutils(binaries,
                    TR_WORDS("nm", "--format=sysv", "--demangle", "--no-sort", "--defined-only",
                             "--debug-syms", path, which),
                    lines);
}

static bool has_any_but_stubs(const struct strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        if (strchr(lines->items[i], '|') && !strstr(lines->items[i], "@plt"))
            return true;
    return false;
}

static void read_symbols(struct binary *binary)
{
    TR_AUTO(strings) lines = {0};

    list_symbols(binary->owner, binary->path, "--synthetic", &lines);
    binary->stripped = !has_any_but_stubs(&lines);

    TR_AUTOFREE char *debug = binary->stripped ? debug_file(binary->owner, binary->path) : NULL;

    if (debug && access(debug, R_OK) == 0)
        list_symbols(binary->owner, debug, NULL, &lines);
    binary->complete = has_any_but_stubs(&lines);
    if (!binary->complete)
        list_symbols(binary->owner, binary->path, "--dynamic", &lines);
    tr_parse_symbols(binary, &lines);
}

struct binary *tr_binary(struct binaries *binaries, const char *path)
{
    for (size_t i = 0; i < binaries->count; i++)
        if (tr_same(binaries->items[i]->path, path))
            return binaries->items[i];

    struct binary *binary = *TR_PUSH(binaries->items, binaries->count) =
        tr_alloc(1, sizeof *binary);

    *binary = (struct binary){.owner = binaries, .path = tr_copy(path)};
    if (*path == '/')
        read_symbols(binary);
    return binary;
}

struct symbol *tr_symbol_at(const struct binary *binary, uint64_t address)
{
    size_t low = 0, high = binary->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (binary->symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }

    struct symbol *symbol = low ? &binary->symbols[low - 1] : NULL;

    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

void tr_name_addresses(struct strings *names)
{
    TR_AUTO(binaries) binaries = {0};

    for (char **name = names->items; name < names->items + names->count; name++) {
        char *path;
        uint64_t address = strtoull(*name, &path, 16);

        if (!tr_starts_with(*name, "0x") || !tr_starts_with(path, " /"))
            continue;

        const struct symbol *symbol = tr_symbol_at(tr_binary(&binaries, path + 1), address);
        char *plain = symbol ? tr_copy(symbol->name) : tr_format("[%s]", strrchr(path, '/') + 1);

        free(*name);
        *name = plain;
    }
}

void tr_binaries_free(struct binaries *binaries)
{
    for (size_t i = 0; i < binaries->count; i++) {
        for (size_t j = 0; j < binaries->items[i]->count; j++)
            free_symbol(&binaries->items[i]->symbols[j]);
        tr_forget_origins(binaries->items[i]);
        free(binaries->items[i]->symbols);
        free(binaries->items[i]->path);
        free(binaries->items[i]);
    }
    free(binaries->items);
    tr_strings_free(&binaries->remarks);
    *binaries = (struct binaries){0};
}
