/* Lays out tables, and colours text. */
#include "main/table.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/unicode.h"

#include <unistd.h>

/* One very long name should not push every other row's numbers off the screen. */
enum { WIDEST_COLUMN = 60 };

struct grid_cell {
    char *text;
    enum alignment alignment;
    enum tone tone;
};

struct grid_row {
    struct grid_cell *cells;
    size_t count;
};

static bool wants_colour(FILE *stream)
{
    const char *forbidden = getenv("NO_COLOR");

    return !(forbidden && *forbidden) && !tr_same(getenv("TERM"), "dumb") && isatty(fileno(stream));
}

static void put(FILE *stream, bool colour, enum tone tone, const char *text)
{
    static const char *const codes[] = {"", "1", "2", "31", "32", "33"};

    if (colour && tone != PLAIN && *text)
        fprintf(stream, "\033[%sm%s\033[0m", codes[tone], text);
    else
        fputs(text, stream);
}

void tr_print_toned(FILE *stream, enum tone tone, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    TR_AUTOFREE char *text = tr_vformat(format, args), *safe = tr_printable_lines(text);
    va_end(args);
    put(stream, tone != PLAIN && wants_colour(stream), tone, safe);
}

void tr_grid_row(struct grid *grid)
{
    *TR_PUSH(grid->rows, grid->row_count) = (struct grid_row){0};
}

void tr_grid_cell(struct grid *grid, enum alignment alignment, enum tone tone, const char *format,
                  ...)
{
    struct grid_row *row = &grid->rows[grid->row_count - 1];
    va_list args;

    va_start(args, format);
    TR_AUTOFREE char *text = tr_vformat(format, args);
    va_end(args);
    *TR_PUSH(row->cells, row->count) = (struct grid_cell){tr_printable(text), alignment, tone};
}

/* The header is measured last, and only over columns that have something in them. */
static size_t *measure(const struct grid *grid)
{
    size_t columns = grid->rows[0].count, *widths = tr_alloc(columns, sizeof *widths);

    for (size_t i = grid->row_count; i-- > 0;) {
        for (size_t column = 0; column < grid->rows[i].count && column < columns; column++) {
            const struct grid_cell *cell = &grid->rows[i].cells[column];
            size_t width = cell->alignment == SPILL ? 0 : tr_columns(cell->text);

            width = width > WIDEST_COLUMN ? WIDEST_COLUMN : width;
            if (width > widths[column] && (i > 0 || widths[column]))
                widths[column] = width;
        }
    }
    return widths;
}

static void print_row(const struct grid_row *row, const size_t *widths, size_t columns, bool colour,
                      FILE *stream)
{
    int gap = 0; /* held back, so that no line ends in spaces */

    for (size_t column = 0; column < row->count && column < columns; column++) {
        const struct grid_cell *cell = &row->cells[column];
        size_t width = tr_columns(cell->text);
        int padding = widths[column] > width ? (int)(widths[column] - width) : 0;

        if (widths[column] == 0 && cell->alignment != SPILL)
            continue;
        gap += cell->alignment == RIGHT ? padding : 0;
        if (*cell->text) {
            fprintf(stream, "%*s", gap, "");
            put(stream, colour, cell->tone, cell->text);
            gap = 0;
        }
        gap += 2 + (cell->alignment == RIGHT ? 0 : padding);
    }
    fputc('\n', stream);
}

void tr_grid_print(struct grid *grid, FILE *stream)
{
    size_t columns = grid->row_count ? grid->rows[0].count : 0;
    TR_AUTOFREE size_t *widths = grid->row_count > 1 ? measure(grid) : NULL;
    bool colour = wants_colour(stream);

    for (size_t i = 0; i < grid->row_count; i++) {
        if (widths)
            print_row(&grid->rows[i], widths, columns, colour, stream);
        for (size_t column = 0; column < grid->rows[i].count; column++)
            free(grid->rows[i].cells[column].text);
        free(grid->rows[i].cells);
    }
    free(grid->rows);
    *grid = (struct grid){0};
}
