/* Totals in constant space. */
#include "../unit.h"
#include "regions/ledger.h"

#include <stdlib.h>

static struct slices slices;

static uint64_t total(size_t word)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < slices.count; i++)
        sum += slices.rows[i][word];
    return sum;
}

TEST(slices_lose_nothing_and_stay_few_and_even)
{
    struct ledger *ledger = tr_ledger_new(0);

    tr_ledger_slice(ledger, &slices);
    assert_int_equal(slices.count, 0);
    for (uint64_t calls = 1; calls <= 5000; calls++) {
        tr_ledger_add(ledger, (const uint64_t[]){1, calls}, 2);
        tr_ledger_slice(ledger, &slices);
        assert_int_equal(total(ROW_CALLS), calls);
        assert_int_equal(total(ROW_NANOSECONDS), calls * (calls + 1) / 2);
        assert_in_range(slices.count, calls < 8 ? calls : 8, LEDGER_MARKS);
        for (size_t i = 0; i + 1 < slices.count; i++)
            assert_int_equal(slices.rows[i][ROW_CALLS], slices.rows[0][ROW_CALLS]);
    }
    free(ledger);
}

TEST(many_threads_pour_into_as_few_slices)
{
    struct ledger *thread = tr_ledger_new(1), *all = tr_ledger_new(1);

    for (int i = 0; i < 100; i++)
        tr_ledger_add(thread, (const uint64_t[]){1, 7, 1, 3, 2, 2}, 6);
    for (int i = 0; i < 1000; i++)
        tr_ledger_pour(thread, all, &slices);
    tr_ledger_slice(all, &slices);
    assert_in_range(slices.count, 8, LEDGER_MARKS);
    assert_int_equal(total(ROW_CALLS), 100000);
    assert_int_equal(total(ROW_EVENTS), 300000);
    free(thread);
    free(all);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_lose_nothing_and_stay_few_and_even),
        cmocka_unit_test(many_threads_pour_into_as_few_slices),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
