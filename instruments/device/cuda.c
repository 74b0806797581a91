/* The cuda instrument: the time that devices were busy, from CUPTI's records. It waits for the
 * program to start CUDA, and in a worker never does so itself. */
#include "cuda.h"

#include "../clock.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static const char function_names[] =
    "cuInit cuDriverGetVersion cuGetErrorString cuDeviceGetCount cuDeviceGet cuDeviceGetName "
    "cuDevicePrimaryCtxGetState cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 "
    "cuCtxGetCurrent cuCtxSetCurrent cuCtxGetDevice cuCtxSynchronize cuDeviceGetAttribute "
    "cuMemAlloc_v2 cuMemsetD8_v2 cuMemFree_v2";
static struct {
    int (*init)(unsigned flags);
    int (*version)(int *version);
    int (*explain)(int result, const char **text);
    int (*count)(int *count);
    int (*device)(int *device, int ordinal);
    int (*name)(char *name, int size, int device);
    int (*state)(int device, unsigned *flags, int *active);
    int (*retain)(void **context, int device);
    int (*release)(int device);
    int (*current)(void **context);
    int (*make_current)(void *context);
    int (*current_device)(int *device);
    int (*synchronise)(void);
    int (*attribute)(int *value, int attribute, int device);
    int (*allocate)(uint64_t *address, size_t size);
    int (*fill)(uint64_t address, unsigned char byte, size_t size);
    int (*free)(uint64_t address);
} driver;

static unsigned long long loads;
static bool loaded, tried;
static const char *untraced;
static char devices[1024];
static int failure, uncooled; /* what the last wait gave, and the last eviction */
static double started;

static bool load_driver(int flags)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | flags);

    loaded = library && tr_find_functions(library, function_names, &driver);
    dlerror();
    return loaded;
}

/* Until cuInit, the driver refuses to count. */
static bool is_started(void)
{
    int count;

    return (loaded || (tr_has_loaded_more(&loads) && load_driver(RTLD_NOLOAD))) &&
           driver.count(&count) == 0;
}

static const char *explain(int result)
{
    const char *text = NULL;

    driver.explain(result, &text);
    return text ? text : "an unknown error";
}

/* Calls `visit` in this thread's context, and in each device's primary one that is in use. Gives
 * the first failure. */
static int in_each_context(int (*visit)(void))
{
    void *own = NULL, *primary;
    int count = 0, result = driver.current(&own) == 0 && own ? visit() : 0;

    driver.count(&count);
    for (int i = 0, device, active; i < count; i++) {
        if (driver.device(&device, i) != 0 || driver.state(device, &(unsigned){0}, &active) != 0 ||
            !active || driver.retain(&primary, device) != 0)
            continue;
        if (primary != own && driver.make_current(primary) == 0) {
            result = result ? result : visit();
            driver.make_current(own);
        }
        driver.release(device);
    }
    return result;
}

static int note_device(void)
{
    char name[256] = "";
    size_t length = strlen(devices);
    int device, version = 0;

    if (driver.current_device(&device) == 0 && driver.name(name, sizeof name, device) == 0 &&
        driver.version(&version) == 0 && !strstr(devices, name))
        snprintf(devices + length, sizeof devices - length, "%s%s, driver for CUDA %d.%d",
                 length ? "; " : "", name, version / 1000, version % 1000 / 10);
    return 0;
}

/* A driver that no process holds takes seconds to start, so a supervisor holds it. */
static const char *hold_driver(void)
{
    static char reason[256];

    if (!load_driver(0))
        return "libcuda.so.1 is not installed\n  it comes with NVIDIA's driver";

    int result = driver.init(0);

    if (result == 0)
        return tr_cupti_attach();
    snprintf(reason, sizeof reason, "CUDA can't start: %s\n  see what nvidia-smi says",
             explain(result));
    return reason;
}

static const char *cuda_open(void **self, const struct tare_instrument_options *options)
{
    (void)self;
    return options->role == TARE_SUPERVISOR ? hold_driver() : NULL;
}

static void cuda_close(void *self)
{
    tr_cupti_detach();
    tr_timeline_clear(self);
    tried = false;
}

static const struct tare_metric *cuda_metric(void *self, size_t index)
{
    (void)self;
    return index < DEVICE_METRICS ? &tr_device_metrics[index] : NULL;
}

static void cuda_drain(void *self)
{
    (void)self;
    if (tried)
        failure = in_each_context(driver.synchronise);
}

/* Writes twice the second-level cache's size. */
static int overwrite_cache(void)
{
    uint64_t address;
    int device, size, result;

    if ((result = driver.synchronise()) || (result = driver.current_device(&device)) ||
        (result = driver.attribute(&size, TR_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, device)) ||
        (result = driver.allocate(&address, 2 * (size_t)size)))
        return result;
    result = driver.fill(address, 0, 2 * (size_t)size);
    driver.synchronise();
    driver.free(address);
    return result;
}

static void cuda_evict(void *self)
{
    (void)self;
    if (tried)
        uncooled = in_each_context(overwrite_cache);
}

/* What the set-up or a pause has launched is no part of the span. */
static void cuda_start(void *self)
{
    struct timeline *timeline = self;

    if (!tried && is_started()) {
        tried = true;
        untraced = tr_cupti_attach();
    }
    cuda_drain(self);
    tr_cupti_flush();
    pthread_mutex_lock(&timeline->lock);
    tr_timeline_clear(timeline);
    pthread_mutex_unlock(&timeline->lock);
    started = tr_read_clock(CLOCK_MONOTONIC);
}

static void cuda_stop(void *self)
{
    struct timeline *timeline = self;

    tr_cupti_flush();
    pthread_mutex_lock(&timeline->lock);
    if (!tried && is_started())
        tr_timeline_fail(timeline, "CUDA started inside the loop, too late to be traced\n"
                                   "  call cudaFree(0) before the loop");
    else if (failure)
        tr_timeline_fail(timeline, "the device's work failed: %s", explain(failure));
    else if (uncooled)
        tr_timeline_fail(timeline, "the device's cache could not be emptied: %s",
                         explain(uncooled));
    else if (untraced)
        tr_timeline_fail(timeline, "%s", untraced);
    timeline->used = tried;
    tr_timeline_close(timeline, tr_read_clock(CLOCK_MONOTONIC) - started);
    pthread_mutex_unlock(&timeline->lock);
    if (timeline->used && !*devices)
        in_each_context(note_device);
}

static const char *cuda_describe(void *self)
{
    (void)self;
    return *devices ? devices : NULL;
}

const struct tare_instrument tr_cuda_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "cuda",
    .context = &tr_cuda_timeline,
    .open = cuda_open,
    .close = cuda_close,
    .get_metric = cuda_metric,
    .start = cuda_start,
    .stop = cuda_stop,
    .get_measurement = tr_timeline_measure,
    .drain = cuda_drain,
    .get_part = tr_timeline_part,
    .describe = cuda_describe,
    .evict = cuda_evict,
};
