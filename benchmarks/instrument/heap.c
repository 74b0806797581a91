/* An instrument of your own: how much the heap in use grows in an iteration, which shows a leak.
 *
 *     cc -shared -fPIC heap.c $(pkg-config --cflags tare) -o heap.so
 *     ./bench --plugin ./heap.so --instruments wall,heap
 */
#include <malloc.h>
#include <tare/instrument.h>

static double before, after;

static void start(void *self)
{
    (void)self;
    before = (double)mallinfo2().uordblks;
}

static void stop(void *self)
{
    (void)self;
    after = (double)mallinfo2().uordblks;
}

static const struct tare_metric *get_metric(void *self, size_t index)
{
    static const struct tare_metric growth = {
        .size = sizeof growth, .name = "growth", .unit = "bytes", .better = TARE_LOWER};

    (void)self;
    return index == 0 ? &growth : NULL;
}

static void get_measurement(void *self, size_t index, struct tare_measurement *out)
{
    (void)self, (void)index;
    out->value = after - before;
    out->unavailable = after > 0 ? NULL : "the program doesn't use glibc's allocator";
}

static const struct tare_instrument heap = {.size = sizeof heap,
                                            .id = "heap",
                                            .get_metric = get_metric,
                                            .start = start,
                                            .stop = stop,
                                            .get_measurement = get_measurement};

TARE_PLUGIN(heap) /* or TARE_INSTRUMENT(heap), to link it into the program */
