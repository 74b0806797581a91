/* Stands in for both libcuda.so.1 and CUPTI. Its device has a clock of its own, which only the
 * work moves. As on a real one, a record has no times until its context has been waited for. */
#include "device/cuda.h"

#include <stdlib.h>
#include <string.h>

/* Its callers find each function with dlsym. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { ROOM = 1 << 16, NOT_STARTED = 3, NO_MORE = 12, DEVICES = 2, CACHE = 4096 };

static struct cupti_record records[ROOM];
static int homes[ROOM], contexts[DEVICES], *current = contexts, started, tracing;
static size_t count, dropped;
static uint64_t now = 1;
static void (*lend)(uint8_t **, size_t *, size_t *);
static void (*take)(void *, uint32_t, uint8_t *, size_t, size_t);

static void (*tell)(void *, int, uint32_t, const struct cupti_call *);
static const char *const calls[] = {"none", "cudaStreamQuery_v3020", "cudaLaunchKernel_v7000"};
static int watched[3];
static size_t cached; /* bytes that others must write to push the last kernel's data out */

static int is_fault(const char *name)
{
    const char *fault = getenv("FAULT");

    return fault && strcmp(fault, name) == 0;
}

/* The work starts so many ns before the end of the last. */
void fake_work(int device, uint32_t kind, const char *name, int overlap, int length, int registers)
{
    now -= (uint64_t)overlap;
    cached = CACHE;
    if (!(tracing >> kind & 1) || count == ROOM || is_fault("dropped")) {
        dropped += tracing >> kind & 1;
        return;
    }
    homes[count] = device;
    records[count++] = (struct cupti_record){.kind = kind,
                                             .registers = (uint16_t)registers,
                                             .unused2 = now,
                                             .end = now + (uint64_t)length,
                                             .local_memory = registers > 64 ? 16 : 0,
                                             .name = name};
    now += (uint64_t)length;
}

int fake_is_cached(void)
{
    return cached > 0;
}

void fake_return(uint32_t call, int result)
{
    for (uint32_t site = 0; tell && watched[call] && site < 2; site++)
        tell(NULL, 2, call,
             &(struct cupti_call){site, calls[call], .result = site ? &result : NULL});
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = CACHE;
    return attribute != 38 || device >= DEVICES;
}

int cuMemAlloc_v2(uint64_t *address, size_t size)
{
    *address = size;
    return is_fault("full") ? 2 : 0;
}

int cuMemsetD8_v2(uint64_t address, unsigned char byte, size_t size)
{
    size_t left = size < cached ? cached - size : 0;

    fake_work((int)(current - contexts), 2, NULL, 0, 9000 + byte, 0);
    cached = left;
    return size > address;
}

int cuMemFree_v2(uint64_t address)
{
    return !address;
}

int cuCtxSynchronize(void)
{
    for (size_t i = 0; i < count; i++)
        if (&contexts[homes[i]] == current && !is_fault("no times"))
            records[i].start = records[i].unused2;
    return is_fault("crash") && count ? 700 : 0;
}

int cuInit(unsigned flags)
{
    started = !flags;
    return 0;
}

int cuDeviceGetCount(int *devices)
{
    *devices = DEVICES;
    return started ? 0 : NOT_STARTED;
}

int cuGetErrorString(int result, const char **text)
{
    *text = result == 700 ? "an illegal memory access" : NULL;
    return 0;
}

int cuDriverGetVersion(int *version)
{
    *version = 12040;
    return 0;
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int size, int device)
{
    strncpy(name, device ? "Fake B" : "Fake A", (size_t)size);
    return 0;
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    *flags = 0;
    *active = device < DEVICES;
    return 0;
}

int cuDevicePrimaryCtxRetain(int **context, int device)
{
    *context = &contexts[device];
    contexts[device]++;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    if (--contexts[device] < 0)
        abort();
    return 0;
}

int cuCtxGetCurrent(int **context)
{
    *context = current;
    return 0;
}

int cuCtxSetCurrent(int *context)
{
    current = context;
    return 0;
}

int cuCtxGetDevice(int *device)
{
    *device = (int)(current - contexts);
    return 0;
}

int cuptiActivityRegisterCallbacks(void (*lender)(uint8_t **, size_t *, size_t *),
                                   void (*taker)(void *, uint32_t, uint8_t *, size_t, size_t))
{
    lend = lender;
    take = taker;
    return 0;
}

int cuptiSubscribe(void **subscriber,
                   void (*teller)(void *, int, uint32_t, const struct cupti_call *), void *data)
{
    if (tell || is_fault("busy"))
        return 39;
    tell = teller;
    *subscriber = data ? data : watched;
    return 0;
}

int cuptiUnsubscribe(void *subscriber)
{
    tell = NULL;
    return subscriber != watched;
}

int cuptiGetCallbackName(int domain, uint32_t call, const char **name)
{
    *name = domain == 2 && call < 3 ? calls[call] : NULL;
    return !*name;
}

int cuptiEnableCallback(uint32_t enable, void *subscriber, int domain, uint32_t call)
{
    watched[call] = enable && subscriber == watched && domain == 2;
    return 0;
}

int cuptiGetResultString(int result, const char **text)
{
    *text = result == 39 ? "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED" : NULL;
    return 0;
}

int cuptiActivityEnable(int kind)
{
    tracing |= 1 << kind;
    return 0;
}

int cuptiActivityDisable(int kind)
{
    tracing &= ~(1 << kind);
    return 0;
}

/* Three records to a buffer, so that a batch takes many. */
int cuptiActivityFlushAll(uint32_t flags)
{
    for (size_t at = 0; flags && (at < count || dropped); at += 3) {
        size_t size, most, filled = (count - at < 3 ? count - at : 3) * sizeof *records;
        uint8_t *buffer;

        lend(&buffer, &size, &most);
        memcpy(buffer, records + at, filled);
        take(NULL, 0, buffer, size, filled);
    }
    count = 0;
    return 0;
}

int cuptiActivityGetNextRecord(uint8_t *buffer, size_t size, struct cupti_record **record)
{
    *record = *record ? *record + 1 : (void *)buffer;
    return (uint8_t *)*record < buffer + size ? 0 : NO_MORE;
}

int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *lost)
{
    *lost = context || stream ? 0 : dropped;
    dropped = 0;
    return 0;
}
