/* Draws where code and data lie. Only sections move, so the order of the link's inputs, which is
 * that of their static initialisers, stays the project's own. */
#include "tool/sides/placement.h"

#include "base/memory.h"
#include "base/random.h"
#include "tool/sides/tree.h"

#include <inttypes.h>
#include <string.h>

/* Padding covers the offsets within a page. Gaps cover the pages, and after the variables, where a
 * gap takes no room in the file, the distance to the heap. */
enum { PAGE = 4096, MOST_PAGES = 16, MOST_PAGES_TO_HEAP = 4096 };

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
    const char *name, *letters, *section; /* C++ inline functions and templates are weak: W */
    size_t step; /* keeps the alignment that functions are given, or that malloc would give */
} kinds[KIND_COUNT] = {
    {"text", "TtW", BY_PLATFORM(".section .text.tare_pad,\"ax\",%progbits", ".text"), 64},
    {"rodata", "Rr", BY_PLATFORM(".section .rodata.tare_pad,\"a\",%progbits", ".const"), 16},
    {"data", "Dd", BY_PLATFORM(".section .data.tare_pad,\"aw\",%progbits", ".data"), 16},
    {"bss", "Bb", BY_PLATFORM(".section .bss.tare_pad,\"aw\",%nobits", ".data"), 16},
};

/* Other names would need quoting, and the last few would match sections that hold no one symbol. */
static bool is_placeable(const char *name)
{
    return !name[strspn(name, TR_PLAIN_LETTERS)] && !tr_starts_with(name, "tare_pad") &&
           !strstr(name, ".cold") && !tr_starts_with(name, "rel.") && !tr_same(name, "rel");
}

static void add_symbol(struct symbols *symbols, size_t kind, const char *name, size_t side,
                       uint64_t size)
{
    size_t at = tr_index_add(&symbols->names[kind], name, symbols->counts[kind]);
    size_t step = kinds[kind].step;

    if (at == TR_ABSENT) {
        at = symbols->counts[kind];
        TR_PUSH(symbols->slots[kind], symbols->counts[kind])->name = tr_copy(name);
    }
    symbols->slots[kind][at].sizes[side] += (size + step - 1) / step * step;
}

/* Each line is "NAME LETTER ADDRESS SIZE". */
void tr_symbols_parse(const char *listing, size_t side, struct symbols *symbols)
{
    TR_AUTO(strings) lines = {0};

    tr_strings_split(&lines, listing, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *rest = lines.items[i], *name = strsep(&rest, " "), *letter = strsep(&rest, " ");
        uint64_t size = strsep(&rest, " ") && rest ? strtoull(rest, NULL, 16) : 0;

        for (size_t kind = 0; size && *letter && kind < KIND_COUNT; kind++)
            if (strchr(kinds[kind].letters, *letter) && is_placeable(name))
                add_symbol(symbols, kind, name, side, size);
    }
}

void tr_symbols_free(struct symbols *symbols)
{
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        for (size_t i = 0; i < symbols->counts[kind]; i++)
            free(symbols->slots[kind][i].name);
        free(symbols->slots[kind]);
        tr_index_free(&symbols->names[kind]);
    }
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

static bool differs(const struct slot *slot)
{
    return slot->sizes[0] != slot->sizes[1];
}

static void move_to(struct text *script, const char *section, uint64_t offset)
{
    tr_text_addf(script, "    . = MAX(., tare_start_%s + %" PRIu64 ");\n", section, offset);
}

/* A symbol whose size changed is always placed, in a slot for the larger, or it would move those
 * that are not. The slot has a line to spare, for an alignment that nm doesn't show. */
static void place(struct text *script, size_t kind, const struct symbols *symbols, uint64_t *random)
{
    const struct slot *slots = symbols->slots[kind];
    const char *section = kinds[kind].name;
    size_t count = symbols->counts[kind];
    TR_AUTOFREE size_t *order = tr_alloc(count + 1, sizeof *order);
    size_t placed = count < MOST_PLACED ? count : MOST_PLACED, changed = 0;
    size_t step = kinds[kind].step, gaps = 2 + 2 * (GAP_BYTES / step) / (placed + 8);
    uint64_t offset = PAGE + step * (tr_random(random) % ((size_t)MOST_PAGES * PAGE / step));

    for (size_t i = 0; i < count; i++)
        changed += changed < placed && differs(&slots[i]);

    size_t left[] = {placed - changed, changed};

    tr_shuffle(random, order, count);
    tr_text_addf(script, "SECTIONS {\n  .tare.%s : ALIGN(%d) {\n", section, PAGE);
    tr_text_addf(script, "    HIDDEN(tare_start_%s = .);\n    *(.%s.tare_pad)\n", section, section);
    for (size_t i = 0; i < count; i++) {
        const struct slot *slot = &slots[order[i]];

        if (!left[differs(slot)])
            continue;
        left[differs(slot)]--;
        move_to(script, section, offset);
        tr_text_addf(script, "    *(.%s.%s", section, slot->name);
        if (kind == KIND_TEXT)
            tr_text_addf(script, " .text.hot.%s", slot->name);
        tr_text_add(script, ")\n");
        offset += slot->sizes[slot->sizes[1] > slot->sizes[0]] + (differs(slot) ? 64 : 0) +
                  step * (tr_random(random) % gaps);
    }
    move_to(script, section,
            offset + (kind == KIND_BSS ? PAGE * (tr_random(random) % MOST_PAGES_TO_HEAP) : 0));
    /* Before .rodata, GNU ld would count the constants as code. */
    tr_text_addf(script, "  }\n} INSERT %s .%s;\n", kind == KIND_RODATA ? "AFTER" : "BEFORE",
                 section);
}

/* Code that seldom runs would come first, where a change to it would move all that is not placed.
 */
char *tr_placement_script(const struct symbols *symbols, uint64_t *random)
{
    struct text script = {0};

    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        place(&script, kind, symbols, random);
    tr_text_add(&script, "SECTIONS {\n  .tare.cold : { *(.text.unlikely .text.unlikely.* "
                         ".text.startup .text.startup.*) }\n} INSERT AFTER .text;\n");
    return tr_text_take(&script);
}
