/* Converts everyday magnitudes in integer arithmetic, and leaves the rest to the C library. */
#include "results/decimal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 10^22 is the last power of ten that a double holds exactly, and 19 digits fit in 64 bits. */
enum { MAX_PLACES = 22, MAX_DIGITS = 19 };

static const double tens[MAX_PLACES + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                            1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                            1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 wide;

static uint64_t power_of_five(int places)
{
    return (uint64_t)(tens[places] / (double)(1 << places));
}

/* The double nearest to digits / 10^places. */
static bool unscale(uint64_t digits, int places, double *value)
{
    if (digits >> 53 == 0) {
        *value = (double)digits / tens[places];
        return true;
    }

    /* The quotient gets 63 or 64 bits. Its last says whether anything remained, to break ties. */
    uint64_t divisor = power_of_five(places);
    int shift = __builtin_clzll(digits) + 63 - __builtin_clzll(divisor);
    wide dividend = (wide)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);

    quotient |= (wide)quotient * divisor != dividend;
    *value = ldexp((double)quotient, -shift - places);
    return true;
}

/* The integer nearest to value * 10^places, which the caller keeps between 10^14 and 10^18. */
static uint64_t scale(double value, int places)
{
    int exponent;
    wide product = (wide)(uint64_t)(frexp(value, &exponent) * 0x1p53) * power_of_five(places);
    int shift = exponent - 53 + places;

    return (uint64_t)(shift >= 0 ? product << shift : ((product >> (-shift - 1)) + 1) >> 1);
}
#else
static bool unscale(uint64_t digits, int places, double *value)
{
    (void)digits, (void)places, (void)value;
    return false;
}

static uint64_t scale(double value, int places)
{
    (void)value, (void)places;
    return 0;
}
#endif

static struct label spell(bool negative, uint64_t digits, int places)
{
    struct label label;
    char backwards[32], *out = label.text;
    int count = 0;

    for (; places > 0 && digits % 10 == 0; places--)
        digits /= 10;
    for (; digits || count <= places; digits /= 10)
        backwards[count++] = (char)('0' + digits % 10);
    if (negative)
        *out++ = '-';
    while (count > 0) {
        if (count == places)
            *out++ = '.';
        *out++ = backwards[--count];
    }
    *out = '\0';
    return label;
}

static struct label spell_slowly(double value)
{
    struct label label;
    locale_t before = tr_use_c_locale();

    for (int digits = 15; digits <= 17; digits++) {
        snprintf(label.text, sizeof label.text, "%.*g", digits, value);
        if (strtod(label.text, NULL) == value)
            break;
    }
    uselocale(before);
    return label;
}

struct label tr_decimal(double value)
{
    double size = fabs(value), again;

    if (size <= 0x1p53 && size == floor(size))
        return spell(value < 0, (uint64_t)size, 0);
    if (size >= 1e-5 && size < 1e15) {
        int fewest = 0;

        while (size * tens[fewest] < 1e14)
            fewest++;
        for (int places = fewest; places <= fewest + 2; places++) {
            uint64_t digits = scale(size, places);

            if (unscale(digits, places, &again) && again == size)
                return spell(value < 0, digits, places);
        }
    }
    return spell_slowly(value);
}

/* Returns NULL if there is no digit. Past MAX_DIGITS the sum wraps, and is not used. */
static const char *add_digits(const char *at, uint64_t *digits)
{
    const char *start = at;

    for (; *at >= '0' && *at <= '9'; at++)
        *digits = *digits * 10 + (uint64_t)(*at - '0');
    return at == start ? NULL : at;
}

const char *tr_decimal_scan(const char *text, double *value)
{
    const char *start = text + (*text == '-');
    uint64_t digits = 0;
    const char *point = add_digits(start, &digits), *end = point;

    if (point && *point == '.')
        end = add_digits(point + 1, &digits);
    if (!end || (*start == '0' && point - start > 1))
        return NULL;

    ptrdiff_t places = end == point ? 0 : end - point - 1;

    if (*end == 'e' || *end == 'E') {
        end = add_digits(end + 1 + (end[1] == '-' || end[1] == '+'), &digits);
    } else if (point - start + places <= MAX_DIGITS && unscale(digits, (int)places, value)) {
        *value = *text == '-' ? -*value : *value;
        return end;
    }

    locale_t before = tr_use_c_locale();

    *value = strtod(text, NULL);
    uselocale(before);
    return end;
}
