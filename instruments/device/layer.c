/* A layer for OpenCL's loader. It turns profiling on in every queue, and keeps an event for every
 * command. */
#include "opencl.h"

#include "exports.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libtare-opencl-layer.so"

#define NUMBER(name, number) TR_##name = (number),
#define PLACE(name, place, event, label) NUMBER(name, place)
enum { TR_CL_CONSTANTS(NUMBER) TR_CL_CALLS(NUMBER) TR_CL_COMMANDS(PLACE) TR_CL_EXTENSIONS(PLACE) };

enum { ENTRIES = TR_clEnqueueCommandBufferKHR, PLACES = TR_clEnqueueMemFillINTEL + 1 };
enum { MOST_PROPERTIES = 64, NAME_SIZE = 256, FIRST_ROOM = 1024 };

/* With 64 bits each argument of these calls is one word, and a caller may pass too many. */
typedef uintptr_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k,        \
        word l, word m, word n
typedef word (*call)(PARAMETERS);

struct pending {
    word event;
    const char *name;
};

struct timeline tr_opencl_timeline = {.lock = PTHREAD_MUTEX_INITIALIZER};

static call below[PLACES], table[ENTRIES];
static struct timeline *const timeline = &tr_opencl_timeline;
static atomic_bool following;

/* The timeline's lock is for these too. */
static struct pending *pending;
static size_t pending_count, pending_room;
static char **names, devices[1024];
static size_t name_count;

static word pass_on(size_t place, const word *w)
{
    return below[place](w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                        w[12], w[13]);
}

#define CALL(name, ...) pass_on(TR_##name, (word[14]){__VA_ARGS__})
#define GET(name, object, what, value)                                                             \
    ((int32_t)CALL(name, object, TR_##what, sizeof(value), (word) & (value)) == 0)

static const char *kernel_name(word kernel)
{
    char name[NAME_SIZE];

    if (!GET(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME, name))
        return "a kernel";
    for (size_t i = 0; i < name_count; i++)
        if (strcmp(names[i], name) == 0)
            return names[i];

    char **more = realloc(names, (name_count + 1) * sizeof *names);

    names = more ? more : names;
    return more && (names[name_count] = strdup(name)) ? names[name_count++] : "a kernel";
}

/* False if it has not ended. */
static bool take(struct pending command)
{
    struct activity activity = {.name = command.name};
    int32_t status = -1;

    if (GET(clGetEventInfo, command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, status) &&
        status > TR_CL_COMPLETE)
        return false;
    if (status < 0)
        tr_timeline_fail(timeline, "%s failed on the device, with error %d", command.name, status);
    else if (GET(clGetEventProfilingInfo, command.event, CL_PROFILING_COMMAND_START,
                 activity.start) &&
             GET(clGetEventProfilingInfo, command.event, CL_PROFILING_COMMAND_END, activity.end))
        tr_timeline_add(timeline, activity);
    else
        tr_timeline_fail(timeline, "the driver has no times for %s", command.name);
    CALL(clReleaseEvent, command.event);
    return true;
}

static void take_ended(void)
{
    size_t kept = 0;

    for (size_t i = 0; i < pending_count; i++)
        if (!take(pending[i]))
            pending[kept++] = pending[i];
    pending_count = kept;
}

static void keep(struct pending command)
{
    if (pending_count == pending_room) {
        take_ended();

        size_t room = FIRST_ROOM + 2 * pending_count;
        struct pending *more = realloc(pending, room * sizeof *pending);

        pending = more ? more : pending;
        pending_room = more ? room : pending_room;
    }
    if (pending_count < pending_room)
        pending[pending_count++] = command;
    else
        tr_timeline_fail(timeline, "out of memory");
}

/* A command that is refused gives no event. */
static word enqueue(size_t place, size_t event_at, const char *label, word *arguments)
{
    word event = 0, *wanted = (word *)arguments[event_at];

    if (!following)
        return pass_on(place, arguments);
    arguments[event_at] = (word)&event;

    word result = pass_on(place, arguments);

    arguments[event_at] = (word)wanted;
    if (event && wanted) {
        CALL(clRetainEvent, event);
        *wanted = event;
    }
    pthread_mutex_lock(&timeline->lock);
    label = label ? label : kernel_name(arguments[1]);
    if (event)
        keep((struct pending){event, label});
    else if ((int32_t)result)
        tr_timeline_fail(timeline, "OpenCL refused to enqueue %s, with error %d", label,
                         (int32_t)result);
    else
        tr_timeline_fail(timeline, "OpenCL refused to enqueue %s", label);
    pthread_mutex_unlock(&timeline->lock);
    return result;
}

#define DEFINE(name, place, event, label)                                                          \
    static word own_##name(PARAMETERS)                                                             \
    {                                                                                              \
        return enqueue(place, event, label, (word[]){a, b, c, d, e, f, g, h, i, j, k, l, m, n});   \
    }
TR_CL_COMMANDS(DEFINE)
TR_CL_EXTENSIONS(DEFINE)

static void note_device(word device)
{
    char name[NAME_SIZE] = "", driver[NAME_SIZE] = "", both[3 * NAME_SIZE];

    if (!GET(clGetDeviceInfo, device, CL_DEVICE_NAME, name) ||
        !GET(clGetDeviceInfo, device, CL_DRIVER_VERSION, driver))
        return;
    snprintf(both, sizeof both, "%s, driver %s", name, driver);
    pthread_mutex_lock(&timeline->lock);

    size_t length = strlen(devices);

    if (!strstr(devices, both))
        snprintf(devices + length, sizeof devices - length, "%s%s", length ? "; " : "", both);
    pthread_mutex_unlock(&timeline->lock);
}

static word make_queue(word context, word device, word flags, word error)
{
    note_device(device);
    return CALL(clCreateCommandQueue, context, device, flags | TR_CL_QUEUE_PROFILING_ENABLE, error);
}

static word make_queue_with(word context, word device, const word *given, word error)
{
    word list[MOST_PROPERTIES + 1] = {TR_CL_QUEUE_PROPERTIES, TR_CL_QUEUE_PROFILING_ENABLE};

    for (size_t count = 2; given && *given && count < MOST_PROPERTIES; given += 2) {
        if (*given == TR_CL_QUEUE_PROPERTIES) {
            list[1] |= given[1];
        } else {
            list[count++] = given[0];
            list[count++] = given[1];
        }
    }
    note_device(device);
    return CALL(clCreateCommandQueueWithProperties, context, device, (word)list, error);
}

static word find_extension(word platform, const char *name)
{
    word found = CALL(clGetExtensionFunctionAddressForPlatform, platform, (word)name);

#define WRAP(own, place, event, label)                                                             \
    if (found && strcmp(name, #own) == 0) {                                                        \
        below[place] = (call)found;                                                                \
        return (word)own_##own;                                                                    \
    }
    TR_CL_EXTENSIONS(WRAP)
    return found;
}

static int32_t get_layer_info(uint32_t name, size_t size, void *value, size_t *given)
{
    if (name != TR_CL_LAYER_API_VERSION || (value && size < sizeof(uint32_t)))
        return TR_CL_INVALID_VALUE;
    if (value)
        *(uint32_t *)value = TR_CL_LAYER_API_VERSION_100;
    if (given)
        *given = sizeof(uint32_t);
    return 0;
}

#define AS_CALL(function) ((call)(void (*)(void))(function))

/* The loader keeps its own entry for each that is NULL here. */
static int32_t init_layer(uint32_t count, const call *target, uint32_t *given, const call **own)
{
    if (count < ENTRIES)
        return TR_CL_INVALID_VALUE;
    memcpy(below, target, sizeof table);
#define ENTER(name, place, event, label) table[place] = own_##name;
    TR_CL_COMMANDS(ENTER)
    table[TR_clCreateCommandQueue] = AS_CALL(make_queue);
    table[TR_clCreateCommandQueueWithProperties] = AS_CALL(make_queue_with);
    table[TR_clGetExtensionFunctionAddressForPlatform] = AS_CALL(find_extension);
    *given = ENTRIES;
    *own = table;
    return 0;
}

/* The first of the list lies nearest to the driver, and so sees what other layers enqueue. */
void tr_layer_install(void)
{
    static const struct export exports[] = {
        {"clGetLayerInfo", (void (*)(void))get_layer_info},
        {"clInitLayer", (void (*)(void))init_layer},
        {"clInitLayerWithProperties", (void (*)(void))init_layer}};
    static bool tried;
    const char *others = getenv("OPENCL_LAYERS");
    char *list = NULL;

    if (!tried && sizeof(word) == 8 && tr_load_exports(LIBRARY, exports) &&
        !(others && strstr(others, LIBRARY)) &&
        asprintf(&list, LIBRARY "%s%s", others && *others ? ":" : "", others ? others : "") > 0) {
        setenv("OPENCL_LAYERS", list, 1);
        free(list);
    }
    tried = true;
}

bool tr_layer_is_in_use(void)
{
    return below[TR_clWaitForEvents];
}

void tr_layer_follow(bool on)
{
    pthread_mutex_lock(&timeline->lock);
    while (!on && pending_count)
        CALL(clReleaseEvent, pending[--pending_count].event);
    following = on;
    pthread_mutex_unlock(&timeline->lock);
}

/* A callback of the program's may enqueue more, so the lock is not held during a wait. The last
 * command mostly ends last, which leaves nothing to wait for in the others. */
void tr_layer_wait(void)
{
    pthread_mutex_lock(&timeline->lock);
    for (size_t at = pending_count; at > 0; at = at > pending_count ? pending_count : at) {
        word event = pending[--at].event;
        int32_t status = 0;

        if (!GET(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, status) ||
            status <= TR_CL_COMPLETE)
            continue;
        CALL(clRetainEvent, event);
        pthread_mutex_unlock(&timeline->lock);
        CALL(clWaitForEvents, 1, (word)&event);
        CALL(clReleaseEvent, event);
        pthread_mutex_lock(&timeline->lock);
    }
    pthread_mutex_unlock(&timeline->lock);
}

void tr_layer_collect(void)
{
    pthread_mutex_lock(&timeline->lock);
    take_ended();
    pthread_mutex_unlock(&timeline->lock);
}

const char *tr_layer_devices(void)
{
    return devices;
}
