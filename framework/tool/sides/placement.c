/* Draws where code and data lie. Shuffling object files alone would keep the distance between two
 * functions of one file, which an unrelated change between them alters. */
#include "tool/sides/placement.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

/* The loader already moves whole pages, so padding need only cover the offsets within one. */
enum { PAGE = 4096 };

/* GNU ld tries each line of a script on each section. Taking this many functions out of a larger
 * program moves the rest as well. */
enum { MOST_PLACED = 1000 };

/* Gaps shrink as symbols grow in number, to add about this much to each kind. */
enum { GAP_BYTES = 16384 };

#ifdef __APPLE__
#define BY_PLATFORM(elf, mach_o) mach_o
#else
#define BY_PLATFORM(elf, mach_o) elf
#endif

static const struct {
    const char *name, *letters, *section;
    size_t step; /* keeps the alignment that functions are given, or that malloc would give */
} kinds[KIND_COUNT] = {
    {"text", "Tt", BY_PLATFORM(".section .text.tare_pad,\"ax\",%progbits", ".text"), 64},
    {"rodata", "Rr", BY_PLATFORM(".section .rodata.tare_pad,\"a\",%progbits", ".const"), 16},
    {"data", "Dd", BY_PLATFORM(".section .data.tare_pad,\"aw\",%progbits", ".data"), 16},
    {"bss", "Bb", BY_PLATFORM(".section .bss.tare_pad,\"aw\",%nobits", ".data"), 16},
};

/* Other names would need quoting, and the last few would match sections that hold no one symbol. */
static bool is_placeable(const char *name)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

    return !name[strspn(name, plain)] && !tr_starts_with(name, "tare_pad") &&
           !tr_starts_with(name, "rel.") && !tr_same(name, "rel");
}

void tr_symbols_parse(const char *listing, struct symbols *symbols)
{
    struct strings lines = {0};

    tr_strings_split(&lines, listing, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *space = strchr(lines.items[i], ' ');

        if (!space || !space[1])
            continue;
        *space = '\0';
        for (size_t kind = 0; kind < KIND_COUNT; kind++)
            if (strchr(kinds[kind].letters, space[1]) && is_placeable(lines.items[i]))
                tr_strings_add(&symbols->names[kind], lines.items[i]);
        /* C++ inline functions and templates are weak. */
        if (space[1] == 'W' && is_placeable(lines.items[i]))
            tr_strings_add(&symbols->names[KIND_TEXT], lines.items[i]);
    }
    tr_strings_free(&lines);
}

void tr_symbols_free(struct symbols *symbols)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        tr_strings_free(&symbols->names[kind]);
}

char *tr_padding_source(uint64_t *random)
{
    struct text source = {0};

    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        const char *name = kinds[kind].name;
        size_t step = kinds[kind].step;

        tr_text_addf(&source, "%s\n.globl tare_pad_%s\n%s tare_pad_%s\ntare_pad_%s:\n.space %zu\n",
                     kinds[kind].section, name, BY_PLATFORM(".hidden", ".private_extern"), name,
                     name, step * (size_t)(1 + tr_random(random) % (PAGE / step)));
    }
    tr_text_add(&source, BY_PLATFORM(".section .note.GNU-stack,\"\",%progbits\n", ""));
    return tr_text_take(&source);
}

void tr_padding_options(struct strings *words)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        tr_strings_addf(words, "-Wl,-u,tare_pad_%s", kinds[kind].name);
}

static void place(struct text *script, size_t kind, const struct strings *names, uint64_t *random)
{
    const char *section = kinds[kind].name;
    size_t *order = tr_alloc(names->count + 1, sizeof *order);
    size_t count = names->count < MOST_PLACED ? names->count : MOST_PLACED;
    size_t step = kinds[kind].step, gaps = 2 + 2 * (GAP_BYTES / step) / (count + 8);

    tr_shuffle(random, order, names->count);
    tr_text_addf(script, "SECTIONS {\n  .tare.%s : {\n    *(.%s.tare_pad)\n", section, section);
    for (size_t i = 0; i < count; i++) {
        const char *name = names->items[order[i]];

        tr_text_addf(script, "    *(.%s.%s", section, name);
        if (kind == KIND_TEXT)
            tr_text_addf(script, " .text.hot.%s", name);
        tr_text_addf(script, ") . += %zu;\n", step * (size_t)(tr_random(random) % gaps));
    }
    /* Before .rodata, GNU ld would count the constants as code. */
    tr_text_addf(script, "  }\n} INSERT %s .%s;\n", kind == KIND_RODATA ? "AFTER" : "BEFORE",
                 section);
    free(order);
}

char *tr_placement_script(const struct symbols *symbols, uint64_t *random)
{
    struct text script = {0};

    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        place(&script, kind, &symbols->names[kind], random);
    return tr_text_take(&script);
}
