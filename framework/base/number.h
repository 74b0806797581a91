/* Numbers as text, with a decimal point whatever locale a case has switched to. */
#ifndef TR_BASE_NUMBER_H
#define TR_BASE_NUMBER_H

#include <locale.h>
#include <tare/base.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

/* Puts this thread in the C locale. Pass the result to uselocale to go back. */
locale_t tr_use_c_locale(void);

/* Each takes the whole text or fails: a finite number; decimal digits that fit. */
bool tr_parse_number(const char *text, double *value);
bool tr_parse_count(const char *text, uint64_t *value);

/* Short text, returned by value so that it can be an argument: tr_exact(x).text */
struct label {
    char text[64];
};

/* Both read back as the same double. The second is slower, and spells 0.1 as "0.1". */
struct label tr_exact(double value);
struct label tr_shortest(double value);

/* To seven digits. No clock is good for more, and the rest would double a file. */
double tr_shorten(double value);
double tr_to_digits(double value, int digits); /* a positive value, to so many */

#endif
