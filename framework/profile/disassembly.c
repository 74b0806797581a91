/* Parses objdump's lines for x86-64 and arm64. */
#include "profile/disassembly.h"

#include "base/index.h"
#include "base/memory.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Starting objdump costs about as much as this many bytes of code, so neighbours come along. */
enum { BYTES_AT_ONCE = 8192 };

/* An executable that isn't position-independent starts above this, and has bare addresses. */
enum { LOWEST_FIXED_ADDRESS = 0x100000, PAST_LAST_SYMBOL = 0x1000 };

static const char hex_digits[] = "0123456789abcdef";

/* Puts `with` in place of [start, end) of the instruction's text, and returns what follows. */
static char *splice(struct instruction *instruction, const char *start, const char *end,
                    const char *with)
{
    size_t before = (size_t)(start - instruction->text);
    char *text = tr_format("%.*s%s%s", (int)before, instruction->text, with, end);

    free(instruction->text);
    instruction->text = text;
    return text + before + strlen(with);
}

/* An address of another file's function is that of a slot, which objdump names as "puts@plt". */
static void aim(struct instruction *instruction, const struct symbol *owner, uint64_t address,
                const char *label, bool branches)
{
    const struct symbol *symbol = tr_symbol_at(owner->binary, address);
    bool is_slot = !symbol && label && strchr(label, '@') && !strstr(label, "+0x");

    if (symbol == owner && (branches || address != owner->start)) {
        instruction->jump = (size_t)(address - owner->start); /* an offset, until all are read */
        return;
    }
    instruction->to_code = symbol ? symbol->is_code : branches;
    if (symbol || is_slot)
        instruction->target = symbol ? tr_copy(symbol->name) : tr_plain_name(label);
    if (instruction->target && tr_starts_with(instruction->target, "*ABS*"))
        tr_replace(&instruction->target, "a function chosen at load time");
}

static bool is_branch(const char *text)
{
    for (const char *const *prefix = TR_WORDS("notrack ", "bnd ", "addr32 "); *prefix; prefix++)
        text += tr_starts_with(text, *prefix) ? strlen(*prefix) : 0;
    for (const char *const *start = TR_WORDS("j", "call", "b ", "b.", "bl ", "cb", "tbz", "tbnz");
         *start; start++)
        if (tr_starts_with(text, *start))
            return true;
    return false;
}

/* objdump follows an address with " <label>": in an operand, or for one from %rip in a comment. */
static void take_labelled_address(struct instruction *instruction, const struct symbol *owner)
{
    char *text = instruction->text, *end = strstr(text, " <"), *start = end;

    while (start && start > text && strchr(hex_digits, start[-1]))
        start--;
    if (start == end || !strrchr(end, '>'))
        return;

    TR_AUTOFREE char *label = tr_copy_bytes(end + 2, (size_t)(strrchr(end, '>') - end - 2));
    char *comment = strstr(text, " # "), *relative = strstr(text, "(%rip)"), *offset = relative;

    if (!tr_starts_with(text, "adrp"))
        aim(instruction, owner, strtoull(start, NULL, 16), label, is_branch(text));
    while (offset && offset > text && strchr("0123456789abcdefx-", offset[-1]))
        offset--;
    if (comment && relative) {
        *comment = '\0';
        splice(instruction, offset, relative, "@");
    } else {
        splice(instruction, start, "", "@");
    }
}

static void take_bare_addresses(struct instruction *instruction, const struct symbol *owner)
{
    const struct binary *binary = owner->binary;
    const struct symbol *last = &binary->symbols[binary->count - 1];
    uint64_t lowest = binary->symbols[0].start;

    for (char *at = instruction->text, *end;
         lowest >= LOWEST_FIXED_ADDRESS && (at = strstr(at, "0x")); at = end) {
        uint64_t value = strtoull(at, &end, 16);

        if (value < lowest || value > last->start + last->size + PAST_LAST_SYMBOL)
            continue;
        if (!instruction->target && instruction->jump == TR_ABSENT)
            aim(instruction, owner, value, NULL, false);
        end = splice(instruction, at, end, "@");
    }
}

/* arm64 makes an address in two steps: adrp gives a page, and a later instruction the rest. `pages`
 * has a bit for each register that holds one. */
static void take_page_offset(struct instruction *instruction, uint32_t *pages)
{
    char *text = instruction->text, *operands = strchr(text, ' ');
    char *offset = strstr(text, ", #"), *base = offset;

    while (base && base > text && isdigit((unsigned char)base[-1]))
        base--;

    bool writes = operands && strchr("xw", operands[1]) && isdigit((unsigned char)operands[2]) &&
                  !tr_starts_with(text, "st") && !tr_starts_with(text, "cm") && !is_branch(text);
    uint32_t written = writes ? UINT32_C(1) << (strtoul(operands + 2, NULL, 10) & 31) : 0;
    bool paged =
        base && base < offset && base[-1] == 'x' && *pages >> (strtoul(base, NULL, 10) & 31) & 1;

    *pages = tr_starts_with(text, "adrp") ? *pages | written : *pages & ~written;
    if (paged && (tr_starts_with(text, "add ") || strchr(text, '[')))
        splice(instruction, offset + 3, offset + 3 + strcspn(offset + 3, "],"), "@");
}

static void add_instruction(struct symbol *owner, uint64_t address, const char *line,
                            uint32_t *pages)
{
    TR_AUTOFREE char *copy = tr_copy(line);
    char *remark = strstr(copy, "//");
    TR_AUTO(strings) words = {0};

    if (remark)
        *remark = '\0';
    tr_strings_split(&words, copy, " \t");

    struct instruction instruction = {address, tr_strings_join(&words, " "), .jump = TR_ABSENT};

    take_labelled_address(&instruction, owner);
    take_bare_addresses(&instruction, owner);
    take_page_offset(&instruction, pages);
    instruction.is_padding =
        strstr(instruction.text, "nop") || tr_same(instruction.text, "xchg %ax,%ax");
    *TR_PUSH(owner->code, owner->count) = instruction;
}

/* A jump into padding leads to the first instruction after it. */
static void resolve_jumps(struct symbol *symbol)
{
    TR_AUTOFREE size_t *positions = tr_alloc(symbol->size, sizeof *positions);
    size_t next = symbol->count - 1, at = symbol->count;

    for (uint64_t offset = symbol->size; offset-- > 0;) {
        if (at > 0 && symbol->code[at - 1].address == symbol->start + offset &&
            !symbol->code[--at].is_padding)
            next = at;
        positions[offset] = next;
    }
    for (size_t i = 0; i < symbol->count; i++)
        if (symbol->code[i].jump != TR_ABSENT)
            symbol->code[i].jump = positions[symbol->code[i].jump];
}

static void finish(struct symbol *symbol)
{
    if (symbol) {
        symbol->disassembled = true;
        resolve_jumps(symbol);
    }
}

void tr_parse_disassembly(struct binary *binary, const struct strings *lines)
{
    struct symbol *open = NULL;
    uint32_t pages = 0;

    for (size_t i = 0; i < lines->count; i++) {
        char *rest;
        uint64_t address = strtoull(lines->items[i], &rest, 16);
        struct symbol *owner = tr_starts_with(rest, ":\t") ? tr_symbol_at(binary, address) : NULL;

        if (!owner || owner->disassembled)
            continue;
        if (owner != open) {
            finish(open);
            open = owner;
            pages = 0;
        }
        add_instruction(owner, address, rest + 2, &pages);
    }
    finish(open);
}

bool tr_disassemble(struct symbol *symbol)
{
    struct binary *binary = symbol->binary;
    const struct symbol *last = symbol;
    TR_AUTO(strings) words = {0}, lines = {0};

    if (symbol->disassembled)
        return symbol->count > 0;
    while (last + 1 < binary->symbols + binary->count && !last[1].disassembled &&
           last[1].start + last[1].size <= symbol->start + BYTES_AT_ONCE)
        last++;
    tr_strings_add_all(&words,
                       TR_WORDS("objdump", "--disassemble", "--disassemble-zeroes", "--wide",
                                "--no-show-raw-insn", "--demangle", binary->path));
    tr_strings_addf(&words, "--start-address=0x%" PRIx64, symbol->start);
    tr_strings_addf(&words, "--stop-address=0x%" PRIx64, last->start + last->size);
    tr_run_binutils(binary->owner, TR_WORDS_OF(words), &lines);
    tr_parse_disassembly(binary, &lines);
    symbol->disassembled = true;
    return symbol->count > 0;
}

uint64_t tr_digest_of(const struct symbol *symbol)
{
    TR_AUTOFREE size_t *places = tr_alloc(symbol->count, sizeof *places);
    size_t place = 0;
    uint64_t digest = TR_HASH_START;

    for (size_t i = 0; i < symbol->count; i++) {
        places[i] = place;
        place += !symbol->code[i].is_padding;
    }
    for (const struct instruction *at = symbol->code; at < symbol->code + symbol->count; at++) {
        if (at->is_padding)
            continue;
        digest = tr_hash_text(digest, at->text);
        if (at->jump != TR_ABSENT)
            digest = tr_hash(digest, &places[at->jump], sizeof *places);
        else if (at->to_code && at->target)
            digest = tr_hash_text(digest, at->target);
    }
    return digest;
}

void tr_instructions_free(struct instruction *code, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(code[i].text);
        free(code[i].target);
    }
    free(code);
}
