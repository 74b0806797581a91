/* Doubles to and from decimal text, exactly. Samples are most of a results file, and the C
 * library's conversions would be most of the time spent on one. The locale doesn't matter. */
#ifndef TR_RESULTS_DECIMAL_H
#define TR_RESULTS_DECIMAL_H

#include "base/number.h"

/* A finite value as a JSON number that reads back the same, in 15 digits or fewer if they do. */
struct label tr_decimal(double value);

/* Reads the JSON number at `text` and returns its end; or NULL if there is none. */
const char *tr_decimal_scan(const char *text, double *value);

#endif
