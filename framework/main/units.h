/* Values as people read them: three significant digits and a fitting prefix. NaN gives "". */
#ifndef TR_MAIN_UNITS_H
#define TR_MAIN_UNITS_H

#include "base/number.h"

/* "41.2 ns", "1.50 ms", "3.20 GB/s", "12.4k". A unit that is not known is put after as it is,
 * still to be escaped for where it goes. */
struct label tr_show_value(double value, const char *unit);

/* A fraction as "2%" or "0.35%"; and a ratio as "+3.1%", or from twofold on as "3.02x". */
struct label tr_show_percent(double fraction);
struct label tr_show_change(double ratio);

#endif
