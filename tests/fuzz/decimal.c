/* The conversions of numbers must agree with the C library's, to the last bit. */
#include "fuzz.h"

#include "base/memory.h"
#include "results/decimal.h"

#include <math.h>
#include <string.h>

static void require_exact(double value)
{
    REQUIRE(!isfinite(value) || strtod(tr_decimal(value).text, NULL) == value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = tr_copy_bytes(data, size);
    double value;
    const char *end = tr_decimal_scan(text, &value);

    if (end) {
        text[end - text] = '\0';
        REQUIRE(value == strtod(text, NULL));
        require_exact(value);
    }
    if (size >= sizeof value) {
        memcpy(&value, data, sizeof value);
        require_exact(value);
    }
    free(text);
    return 0;
}
