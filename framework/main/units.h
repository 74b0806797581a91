/* Values as people read them: three significant digits and a fitting prefix. NaN gives "". */
#ifndef TR_MAIN_UNITS_H
#define TR_MAIN_UNITS_H

#include "base/number.h"
#include "stats/interval.h"

/* "41.2 ns", "1.50 ms", "3.20 GB/s", "12.4k". A unit that is not known is put after as it is,
 * still to be escaped for where it goes. */
struct label tr_show_value(double value, const char *unit);

/* Both in the unit that suits the second, as "0.998 µs, 1.01 µs". The caller frees it. */
char *tr_show_range(double low, const char *between, double high, const char *unit);

/* A fraction as "2%" or "0.35%". */
struct label tr_show_percent(double fraction);

/* A ratio as "+3.1%"; or, if it is far from 1, as "3.02x" or "0.004x". */
struct label tr_show_change(double ratio);

/* The same for an interval, all in one of those forms. */
struct shown_ratio {
    struct label estimate, bounds; /* "[+2.7%, +3.3%]", or "" */
};
struct shown_ratio tr_show_ratio(struct interval ratio);

#endif
