/* Lines two listings up, and picks the rows that are worth showing. */
#include "profile/listing.h"

#include "base/memory.h"
#include "os/files.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 100, SHOWN_WHOLE = 40, CONTEXT = 3, SHORTEST_GAP = 4 };
static const double covered_share = 0.9;

struct lined_up {
    size_t lines[2]; /* in each listing, or TR_ABSENT */
    double heat;
    bool shown;
    size_t label; /* from 1, or 0 */
};

struct alignment_table {
    const struct listing *listings;
    size_t sides;
    struct lined_up *rows;
    size_t count;
    size_t *row_of[2]; /* for each line */
};

/* What must be equal in two lines that are the same, and in two that are much alike. */
struct likeness {
    uint64_t whole, operation;
};

static struct likeness likeness_of(const struct listed *line)
{
    const struct instruction *instruction = line->instruction;
    const char *text = instruction ? instruction->text : line->symbol->name;
    const char *target = instruction && instruction->to_code ? instruction->target : NULL;

    return (struct likeness){
        tr_hash(tr_hash(TR_HASH_START, text, strlen(text)), target, target ? strlen(target) : 0),
        instruction ? tr_hash(TR_HASH_START, text, strcspn(text, " ")) : 0};
}

static struct likeness *likenesses_of(const struct listing *listing)
{
    struct likeness *all = tr_alloc(listing->count, sizeof *all);

    for (size_t i = 0; i < listing->count; i++)
        all[i] = likeness_of(&listing->lines[i]);
    return all;
}

static unsigned score_of(struct likeness a, struct likeness b)
{
    return a.whole == b.whole ? 4 : a.operation == b.operation ? 2 : 0;
}

static void add_row(struct alignment_table *table, size_t old_line, size_t new_line)
{
    struct lined_up *row = TR_PUSH(table->rows, table->count);

    *row = (struct lined_up){.lines = {old_line, new_line}};
    for (size_t side = 0; side < table->sides; side++) {
        if (row->lines[side] == TR_ABSENT)
            continue;
        table->row_of[side][row->lines[side]] = table->count - 1;
        row->heat += table->listings[side].lines[row->lines[side]].share;
    }
}

/* The longest common subsequence, in which the same operation on other registers counts half. */
static void line_up(struct alignment_table *table)
{
    const struct listing none = {0}, *before = table->listings,
                         *after = table->sides > 1 ? before + 1 : &none;
    TR_AUTOFREE struct likeness *a = likenesses_of(before), *b = likenesses_of(after);
    size_t width = after->count + 1;
    TR_AUTOFREE uint16_t *best = tr_alloc((before->count + 1) * width, sizeof *best);

    for (size_t i = before->count; i-- > 0;) {
        for (size_t j = after->count; j-- > 0;) {
            uint16_t *cell = &best[i * width + j];
            unsigned both = cell[width + 1] + score_of(a[i], b[j]);
            unsigned one = cell[1] > cell[width] ? cell[1] : cell[width];

            *cell = (uint16_t)(both > one ? both : one);
        }
    }
    for (size_t i = 0, j = 0; i < before->count || j < after->count;) {
        const uint16_t *cell = &best[i * width + j];

        if (i < before->count && j < after->count &&
            *cell == cell[width + 1] + score_of(a[i], b[j]))
            add_row(table, i++, j++);
        else if (i < before->count && *cell == cell[width])
            add_row(table, i++, TR_ABSENT);
        else
            add_row(table, TR_ABSENT, j++);
    }
}

static size_t hottest_hidden(const struct alignment_table *table)
{
    size_t found = TR_ABSENT;

    for (size_t i = 0; i < table->count; i++)
        if (!table->rows[i].shown &&
            (found == TR_ABSENT || table->rows[i].heat > table->rows[found].heat))
            found = i;
    return found;
}

static void choose_rows(struct alignment_table *table)
{
    double left = 0;
    size_t shown = 0, at;

    for (size_t i = 0; i < table->count; i++) {
        left += table->rows[i].heat;
        table->rows[i].shown = table->count <= SHOWN_WHOLE;
    }
    for (double spare = (1 - covered_share) * left;
         left > spare && shown < MOST_ROWS && (at = hottest_hidden(table)) != TR_ABSENT;) {
        for (size_t i = at > CONTEXT ? at - CONTEXT : 0; i <= at + CONTEXT && i < table->count;
             i++) {
            left -= table->rows[i].shown ? 0 : table->rows[i].heat;
            shown += !table->rows[i].shown;
            table->rows[i].shown = true;
        }
    }
    for (size_t i = 0, gap = 0; i <= table->count; i++) {
        gap = i < table->count && !table->rows[i].shown ? gap + 1 : gap;
        if (i < table->count && !table->rows[i].shown)
            continue;
        for (size_t back = 1; gap < SHORTEST_GAP && back <= gap; back++)
            table->rows[i - back].shown = true;
        gap = 0;
    }
}

static const struct listed *line_in(const struct alignment_table *table, size_t row, size_t side)
{
    size_t line = side < table->sides ? table->rows[row].lines[side] : TR_ABSENT;

    return line == TR_ABSENT ? NULL : &table->listings[side].lines[line];
}

static size_t jump_from(const struct alignment_table *table, size_t row, size_t side)
{
    const struct listed *line = line_in(table, row, side);

    return line && line->jump != TR_ABSENT ? table->row_of[side][line->jump] : TR_ABSENT;
}

/* Rows are labelled, and not lines, so that a jump to the same row reads the same on both sides. */
static void label_rows(struct alignment_table *table)
{
    size_t labels = 0;

    for (size_t i = 0; i < 2 * table->count; i++)
        if (table->rows[i / 2].shown && jump_from(table, i / 2, i % 2) != TR_ABSENT)
            table->rows[jump_from(table, i / 2, i % 2)].label = 1;
    for (size_t i = 0; i < table->count; i++)
        table->rows[i].label = table->rows[i].label ? ++labels : 0;
}

static struct code_line show_line(const struct alignment_table *table, size_t row, size_t side)
{
    const struct listed *line = line_in(table, row, side);

    if (!line || !line->instruction)
        return (struct code_line){.text = line ? tr_format("%s:", line->symbol->name) : NULL};

    const struct instruction *instruction = line->instruction;
    const struct place *place = &line->origin->inner;
    size_t jump = jump_from(table, row, side);
    struct text text = {0};

    for (const char *at = instruction->text; *at; at++) {
        if (*at != '@')
            tr_text_add_bytes(&text, at, 1);
        else if (jump != TR_ABSENT)
            tr_text_addf(&text, "L%zu", table->rows[jump].label);
        else
            tr_text_addf(&text, "<%s>",
                         instruction->target ? instruction->target
                         : instruction->to_code || instruction->jump != TR_ABSENT ? "code"
                                                                                  : "data");
    }
    return (struct code_line){
        tr_text_take(&text),
        place->file ? tr_format("%s:%zu", tr_base_name(place->file), place->line) : NULL,
        round(1e5 * line->share) / 1e5};
}

/* Where a jump leads moves with every inserted line, so only what it is counts as a difference. */
static bool differs(const struct alignment_table *table, size_t row)
{
    const struct listed *a = line_in(table, row, 0), *b = line_in(table, row, 1);

    return table->sides > 1 && (!a || !b || likeness_of(a).whole != likeness_of(b).whole);
}

void tr_add_assembly(struct function *function, const struct listing *listings, size_t count)
{
    struct alignment_table table = {.listings = listings, .sides = count};

    for (size_t side = 0; side < count; side++)
        table.row_of[side] = tr_alloc(listings[side].count, sizeof(size_t));
    line_up(&table);
    choose_rows(&table);
    label_rows(&table);
    for (size_t i = 0; i < table.count; i++) {
        const struct lined_up *row = &table.rows[i];

        if (row->shown)
            *TR_PUSH(function->rows, function->row_count) =
                (struct assembly_row){.label = row->label ? tr_format("L%zu", row->label) : NULL,
                                      .differs = differs(&table, i),
                                      .sides = {show_line(&table, i, 0), show_line(&table, i, 1)}};
        else if (i == 0 || row[-1].shown)
            TR_PUSH(function->rows, function->row_count)->skipped = 1;
        else
            function->rows[function->row_count - 1].skipped++;
    }
    free(table.row_of[0]);
    free(table.row_of[1]);
    free(table.rows);
}
