/* Number conversions, against the C library's. */
#include "../unit.h"

#include "base/memory.h"
#include "base/random.h"
#include "results/decimal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void check_reading(const char *text)
{
    double value;

    assert_ptr_equal(tr_decimal_scan(text, &value), text + strlen(text));
    assert_near(value, strtod(text, NULL), 0);
}

TEST(short_numbers_are_written_short)
{
    static const char *const texts[] = {
        "0",        "41.2", "-0.5",   "0.00001",          "1e-07",
        "1234.567", "100",  "1e+300", "9007199254740992", "0.30000000000000004"};

    for (size_t i = 0; i < TR_COUNT(texts); i++)
        assert_string_equal(tr_decimal(strtod(texts[i], NULL)).text, texts[i]);
}

TEST(any_double_reads_back_the_same)
{
    uint64_t state = 1;

    for (int i = 0; i < 200000; i++) {
        int exponent = i % 10 ? i % 97 - 80 : i / 10 % 2040 - 1074;
        double value = ldexp((double)(tr_random(&state) >> 11), exponent) * (i % 3 ? 1 : -1);
        struct label label = tr_decimal(value);

        assert_near(strtod(label.text, NULL), value, 0);
        check_reading(label.text);
    }
}

TEST(long_digit_strings_round_as_strtod_does)
{
    static const char *const ties[] = {"9007199254740993",     "9007199254740995",
                                       "4503599627370496.5",   "4503599627370497.5",
                                       "4503599627370496.501", "9999999999999999999",
                                       "18446744073709551616", "0.0000000000000000000000001"};
    uint64_t state = 2;

    for (size_t i = 0; i < TR_COUNT(ties); i++)
        check_reading(ties[i]);
    for (int i = 0; i < 100000; i++) {
        char digits[32], text[64];
        int length = snprintf(digits, sizeof digits, "%" PRIu64, tr_random(&state) >> i % 16);
        int point = 1 + i / 16 % (length - 1);

        snprintf(text, sizeof text, "%.*s.%s", point, digits, digits + point);
        check_reading(text);
    }
}

TEST(what_json_forbids_is_not_a_number)
{
    static const char *const texts[] = {"", "-", "+1", ".5", "1.", "01", "1e", "1e+", "nan"};
    double value;

    for (size_t i = 0; i < TR_COUNT(texts); i++)
        assert_null(tr_decimal_scan(texts[i], &value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_numbers_are_written_short),
        cmocka_unit_test(any_double_reads_back_the_same),
        cmocka_unit_test(long_digit_strings_round_as_strtod_does),
        cmocka_unit_test(what_json_forbids_is_not_a_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
