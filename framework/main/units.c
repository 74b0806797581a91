/* Scales values for display. */
#include "main/units.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

TARE_PRINTF_(1, 2) static struct label print(const char *format, ...)
{
    struct label label;
    locale_t before = tr_use_c_locale();
    va_list args;

    va_start(args, format);
    vsnprintf(label.text, sizeof label.text, format, args);
    va_end(args);
    uselocale(before);
    return label;
}

static struct label three_digits(double value)
{
    double size = fabs(value);

    if (size >= 1e6 || size < 0.09995)
        return print("%.3g", value);
    return print("%.*f", size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3, value);
}

static bool has_prefix(const char *unit)
{
    return (strchr("kKMGT", unit[0]) && (unit[1] == 'i' || (unit[1] >= 'A' && unit[1] <= 'Z'))) ||
           tr_is_among(unit, TR_WORDS("us", "µs", "ms"));
}

static struct label show_beside(double value, double other, const char *unit)
{
    static const char *const times[] = {"ns", "µs", "ms", "s"};
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t step = 0, steps = tr_same(unit, "ns") ? TR_COUNT(times) : TR_COUNT(prefixes);
    bool whole = value == floor(value) && fabs(other) < 1000;

    if (!isfinite(value))
        return print("%s", "");
    for (; fabs(other) >= 999.5 && step + 1 < steps; step++) {
        value /= 1000;
        other /= 1000;
    }
    if (tr_same(unit, "ns"))
        return print("%s %s", three_digits(value).text, times[step]);

    struct label number = whole ? print("%.0f", value) : three_digits(value);

    if (!unit || !*unit || tr_same(unit, "count") || tr_same(unit, "ratio"))
        return print("%s%s", number.text, prefixes[step]);
    if (tr_same(unit, "bytes") || tr_same(unit, "bytes/s"))
        return print("%s %sB%s", number.text, prefixes[step], unit + sizeof "bytes" - 1);
    /* A unit that has a prefix of its own, such as "MB/s" or "ms", takes no second one. */
    if (step && has_prefix(unit))
        return print("%.0f %s", value * pow(1000, (double)step), unit);
    if (tr_same(unit, "FLOP/s"))
        return print("%s %s%s", number.text, prefixes[step], unit);
    return print("%s%s %s", number.text, prefixes[step], unit);
}

struct label tr_show_value(double value, const char *unit)
{
    return show_beside(value, value, unit);
}

char *tr_show_range(double low, const char *between, double high, const char *unit)
{
    return tr_format("%s%s%s", show_beside(low, high, unit).text, between,
                     tr_show_value(high, unit).text);
}

struct label tr_show_percent(double fraction)
{
    if (!isfinite(fraction))
        return print("%s", "");
    if (fabs(fraction) >= 0.0995)
        return print("%.0f%%", 100 * fraction);
    return print("%.2g%%", fabs(fraction) < 5e-6 ? 0 : 100 * fraction);
}

/* A percentage would be hard to read, or would round to -100%. */
static bool is_far(double ratio)
{
    return ratio >= 2 || (ratio > 0 && ratio < 0.01);
}

static struct label show_change(double ratio, bool as_factor)
{
    if (!isfinite(ratio))
        return print("%s", "");
    if (!as_factor)
        return ratio == 0 ? print("-100%%")
                          : print("%+.*f%%", fabs(ratio - 1) < 0.00995 ? 2 : 1, 100 * (ratio - 1));
    if (ratio >= 1e5 || (ratio > 0 && ratio < 1e-4))
        return print("%s", ratio > 1 ? ">99999x" : "<0.0001x");
    return print("%sx", three_digits(ratio).text);
}

struct label tr_show_change(double ratio)
{
    return show_change(ratio, is_far(ratio));
}

struct shown_ratio tr_show_ratio(struct interval ratio)
{
    if (!isfinite(ratio.low) || !isfinite(ratio.high))
        return (struct shown_ratio){.estimate = tr_show_change(ratio.estimate)};

    /* Bounds so far apart say only that nothing is known. */
    if (ratio.low > 0 && ratio.high / ratio.low > 1e4)
        return (struct shown_ratio){tr_show_change(ratio.estimate), print("[too wide to tell]")};

    bool as_factor = is_far(ratio.low) || is_far(ratio.estimate) || is_far(ratio.high) ||
                     (ratio.low == 0 && ratio.estimate > 0);

    return (struct shown_ratio){show_change(ratio.estimate, as_factor),
                                print("[%s, %s]", show_change(ratio.low, as_factor).text,
                                      show_change(ratio.high, as_factor).text)};
}
