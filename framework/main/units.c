/* Scales values for display. */
#include "main/units.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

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

struct label tr_show_value(double value, const char *unit)
{
    static const char *const times[] = {"ns", "µs", "ms", "s"};
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t step = 0, steps = tr_same(unit, "ns") ? TR_COUNT(times) : TR_COUNT(prefixes);
    bool whole = value == floor(value) && fabs(value) < 1000;

    if (!isfinite(value))
        return print("%s", "");
    for (; fabs(value) >= 999.5 && step + 1 < steps; step++)
        value /= 1000;
    if (tr_same(unit, "ns"))
        return print("%s %s", three_digits(value).text, times[step]);

    struct label number = whole ? print("%.0f", value) : three_digits(value);

    if (!unit || !*unit || tr_same(unit, "count") || tr_same(unit, "ratio"))
        return print("%s%s", number.text, prefixes[step]);
    if (tr_same(unit, "bytes") || tr_same(unit, "bytes/s"))
        return print("%s %sB%s", number.text, prefixes[step], unit + sizeof "bytes" - 1);
    if (tr_same(unit, "FLOP/s"))
        return print("%s %s%s", number.text, prefixes[step], unit);
    return print("%s%s %s", number.text, prefixes[step], unit);
}

struct label tr_show_percent(double fraction)
{
    if (!isfinite(fraction))
        return print("%s", "");
    if (fabs(fraction) >= 0.0995)
        return print("%.0f%%", 100 * fraction);
    return print("%.2g%%", fabs(fraction) < 5e-6 ? 0 : 100 * fraction);
}

struct label tr_show_change(double ratio)
{
    if (!isfinite(ratio))
        return print("%s", "");
    if (ratio >= 2)
        return print("%sx", three_digits(ratio).text);
    return print("%+.*f%%", fabs(ratio - 1) < 0.00995 ? 2 : 1, 100 * (ratio - 1));
}
