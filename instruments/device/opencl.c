/* The opencl instrument: the time that devices were busy, from the events of every command. */
#include "opencl.h"

#include "../clock.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LIBRARIES = 512 };

static const char unlayered[] =
    "OpenCL's loader did not take tare's layer, so the device can't be timed or waited for\n"
    "  use ocl-icd 2.3 or Khronos's loader, as a shared library; or end each iteration with "
    "clFinish, and set " TR_DEVICES_VARIABLE "=0";

static unsigned long long loads;
static bool has_driver;
static double started;

/* A program may call OpenCL before tare_main, and the loader reads its layers only once. */
__attribute__((constructor(101))) static void install_early(void)
{
    const char *wanted = getenv(TR_DEVICES_VARIABLE);

    if (wanted && strcmp(wanted, "1") == 0) {
        unsetenv(TR_DEVICES_VARIABLE);
        tr_layer_install();
    }
}

struct library_names {
    const char *items[MOST_LIBRARIES];
    size_t count;
};

static int add_name(struct dl_phdr_info *object, size_t size, void *list)
{
    struct library_names *names = list;

    (void)size;
    names->items[names->count++] = object->dlpi_name;
    return names->count == MOST_LIBRARIES;
}

/* A loader loads its drivers at the program's first call. Each must answer to this name. */
static bool is_driver(const char *path)
{
    void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    void *(*find)(const char *name);
    Dl_info home;

    memcpy(&find, &symbol, sizeof find);

    bool driver = symbol && dladdr(symbol, &home) && !strstr(home.dli_fname, "libOpenCL") &&
                  find("clIcdGetPlatformIDsKHR");

    if (library)
        dlclose(library);
    return driver;
}

static void look_for_driver(void)
{
    struct library_names names = {.count = 0};

    dl_iterate_phdr(add_name, &names);
    for (size_t i = 0; !has_driver && i < names.count; i++)
        has_driver = is_driver(names.items[i]);
    dlerror();
}

static const char *try_loader(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    void *symbol = loader ? dlsym(loader, "clGetPlatformIDs") : NULL;
    int32_t (*list)(uint32_t room, void *platforms, uint32_t *count);
    uint32_t count = 0;

    memcpy(&list, &symbol, sizeof list);
    if (!list)
        return "libOpenCL.so.1 is not installed\n  on Debian: sudo apt install ocl-icd-libopencl1";
    if (list(0, NULL, &count) != 0 || count == 0)
        return "OpenCL has no driver here\n  install your device's, or pocl-opencl-icd for the CPU";
    return tr_layer_is_in_use() ? NULL : unlayered;
}

static const char *opencl_open(void **self, const struct tare_instrument_options *options)
{
    (void)self;
    tr_layer_install();
    tr_layer_follow(options->role == TARE_WORKER);
    return options->role == TARE_SUPERVISOR ? try_loader() : NULL;
}

static void opencl_close(void *self)
{
    tr_layer_follow(false);
    tr_timeline_clear(self);
}

static const struct tare_metric *opencl_metric(void *self, size_t index)
{
    (void)self;
    return index <= DEVICE_LAUNCHES ? &tr_device_metrics[index] : NULL;
}

static void opencl_drain(void *self)
{
    (void)self;
    if (tr_layer_is_in_use())
        tr_layer_wait();
}

/* What the set-up or a pause has enqueued is no part of the span. */
static void opencl_start(void *self)
{
    struct timeline *timeline = self;

    opencl_drain(self);
    tr_layer_collect();
    pthread_mutex_lock(&timeline->lock);
    tr_timeline_clear(timeline);
    pthread_mutex_unlock(&timeline->lock);
    started = tr_read_clock(CLOCK_MONOTONIC);
}

static void opencl_stop(void *self)
{
    struct timeline *timeline = self;

    if (!tr_layer_is_in_use() && tr_has_loaded_more(&loads))
        look_for_driver();
    tr_layer_collect();
    pthread_mutex_lock(&timeline->lock);
    if (has_driver && !tr_layer_is_in_use())
        tr_timeline_fail(timeline, "%s", unlayered);
    timeline->used = *tr_layer_devices();
    tr_timeline_close(timeline, tr_read_clock(CLOCK_MONOTONIC) - started);
    pthread_mutex_unlock(&timeline->lock);
}

static const char *opencl_describe(void *self)
{
    return ((struct timeline *)self)->used ? tr_layer_devices() : NULL;
}

const struct tare_instrument tr_opencl_instrument = {
    .size = sizeof(struct tare_instrument),
    .id = "opencl",
    .context = &tr_opencl_timeline,
    .open = opencl_open,
    .close = opencl_close,
    .get_metric = opencl_metric,
    .start = opencl_start,
    .stop = opencl_stop,
    .get_measurement = tr_timeline_measure,
    .drain = opencl_drain,
    .get_part = tr_timeline_part,
    .describe = opencl_describe,
};
