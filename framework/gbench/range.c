/* The ranges of a family's arguments. This is libtare-gbench, which makefiles name, and the rest of
 * the layer is in libtare. */
#include <tare-gbench/benchmark/tare/runtime.h>

size_t tare_gbench_range(int64_t first, int64_t last, int factor, int64_t *values)
{
    int64_t powers[64] = {1};
    size_t count = 0;
    int power_count = 1;

    if (first > last || factor < 2)
        return 0;
    while (!__builtin_mul_overflow(powers[power_count - 1], factor, &powers[power_count]))
        power_count++;
    values[count++] = first;
    for (int i = -power_count; i <= power_count; i++) {
        int64_t value = i < 0 ? -powers[-i - 1] : i > 0 ? powers[i - 1] : 0;

        if (value > first && value < last)
            values[count++] = value;
    }
    if (last > first)
        values[count++] = last;
    return count;
}
