/* Flat and sloping stretches of a series, fitted so that a few stray values don't move them. */
#ifndef TR_REPORT_PIECES_H
#define TR_REPORT_PIECES_H

#include <tare/base.h>

struct track {
    const double *values;
    size_t count;
    double noise; /* a rough standard deviation, above 0 */
};

/* A value that lies over this many deviations from its piece is a stray. */
#define TR_STRAY 3

/* What a step costs, in squared deviations. It is less than a stray costs, so two strays that agree
 * start a piece. */
#define TR_STEP_COST 8

struct piece {
    size_t start, end;
    double centre, level, slope; /* the level is that at the centre */
    double kept, squares;        /* the values that are no strays, and their squared residuals */
    double products;             /* of each such residual and the one before */
    double spread;               /* their squared distances from the centre; 0 if it is flat */
    double cost;                 /* in squared deviations, with the strays and the slope */
};

/* The noise from differences between neighbours, of which a step or a stray spoils one or two. */
double tr_noise_of(const double *values, size_t count);

struct piece tr_fit_piece(const struct track *track, size_t start, size_t end);
double tr_piece_at(const struct piece *piece, double position);
bool tr_is_stray(const struct track *track, const struct piece *piece, size_t position);

/* Cuts wherever a step might be, into pieces of two values or more. The caller frees them. */
struct piece *tr_first_pieces(const struct track *track, size_t *count);

/* The first and last places at which `after` could take over from `before`, at a cost within
 * `margin` of the least. Each keeps `fewest` values. */
struct places {
    size_t first, last;
};
struct places tr_places_between(const struct track *track, const struct piece *before,
                                const struct piece *after, size_t fewest, double margin);

#endif
