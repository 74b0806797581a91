/* Locale-proof conversion of numbers. */
#include "base/number.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t tr_use_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

bool tr_parse_number(const char *text, double *value)
{
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return false;

    locale_t before = tr_use_c_locale();
    char *end;

    *value = strtod(text, &end);
    uselocale(before);
    return !*end && isfinite(*value);
}

bool tr_parse_count(const char *text, uint64_t *value)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return errno == 0;
}

static struct label spell(double value, int fewest_digits)
{
    struct label label;
    locale_t before = tr_use_c_locale();

    for (int digits = fewest_digits;; digits++) {
        snprintf(label.text, sizeof label.text, "%.*g", digits, value);
        if (digits == 17 || strtod(label.text, NULL) == value)
            break;
    }
    uselocale(before);
    return label;
}

struct label tr_exact(double value)
{
    return spell(value, 17);
}

struct label tr_shortest(double value)
{
    return spell(value, 15);
}

double tr_to_digits(double value, int digits)
{
    double places = value > 0 ? digits - 1 - floor(log10(value)) : 0, scale = pow(10, fabs(places));

    return places >= 0 ? round(value * scale) / scale : round(value / scale) * scale;
}

double tr_shorten(double value)
{
    return tr_to_digits(value, 7);
}
