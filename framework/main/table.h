/* An aligned table for a terminal. Whatever text it is given, it only displays. */
#ifndef TR_MAIN_TABLE_H
#define TR_MAIN_TABLE_H

#include <stdio.h>
#include <tare/base.h>

enum tone { PLAIN, BOLD, DIM, RED, GREEN, YELLOW };

/* Prints text in a tone, if the stream is a terminal and NO_COLOR allows it. Line breaks in it
 * stay. */
void tr_print_toned(FILE *stream, enum tone tone, const char *format, ...) TARE_PRINTF_(3, 4);

/* Starts zeroed. The first row is the header, and a column that is empty below it is left out. */
struct grid {
    struct grid_row *rows;
    size_t row_count;
};

enum alignment { LEFT, RIGHT, SPILL /* to the left, and doesn't widen its column */ };

void tr_grid_row(struct grid *grid);
void tr_grid_cell(struct grid *grid, enum alignment alignment, enum tone tone, const char *format,
                  ...) TARE_PRINTF_(4, 5);

/* Prints and frees it. */
void tr_grid_print(struct grid *grid, FILE *stream);

#endif
