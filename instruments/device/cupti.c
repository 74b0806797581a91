/* Finds CUPTI, and reads its activity records. */
#include "cuda.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_SIZE = 1 << 20, MOST_CALLS = 4096 };

#define WITHOUT "; or end each iteration with a synchronisation, and set " TR_DEVICES_VARIABLE "=0"

static const int kinds[] = {TR_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, TR_CUPTI_ACTIVITY_KIND_MEMCPY,
                            TR_CUPTI_ACTIVITY_KIND_MEMCPY2, TR_CUPTI_ACTIVITY_KIND_MEMSET};

struct timeline tr_cuda_timeline = {.lock = PTHREAD_MUTEX_INITIALIZER};

static const char function_names[] =
    "cuptiActivityRegisterCallbacks cuptiActivityEnable cuptiActivityDisable cuptiActivityFlushAll "
    "cuptiActivityGetNextRecord cuptiActivityGetNumDroppedRecords cuptiGetResultString "
    "cuptiSubscribe cuptiUnsubscribe cuptiGetCallbackName cuptiEnableCallback";
static struct {
    int (*register_callbacks)(void (*)(uint8_t **, size_t *, size_t *),
                              void (*)(void *, uint32_t, uint8_t *, size_t, size_t));
    int (*enable)(int kind);
    int (*disable)(int kind);
    int (*flush)(uint32_t flags);
    int (*next)(uint8_t *buffer, size_t size, struct cupti_record **record);
    int (*dropped)(void *context, uint32_t stream, size_t *count);
    int (*explain)(int result, const char **text);
    int (*subscribe)(void **subscriber, void (*)(void *, int, uint32_t, const struct cupti_call *),
                     void *data);
    int (*unsubscribe)(void *subscriber);
    int (*call_name)(int domain, uint32_t call, const char **name);
    int (*watch)(uint32_t enable, void *subscriber, int domain, uint32_t call);
} cupti;

static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);
static void *subscriber;
static bool attached;

bool tr_find_functions(void *library, const char *names, void *functions)
{
    char name[64];

    for (int length; sscanf(names, "%63s%n", name, &length) == 1; names += length) {
        void *symbol = dlsym(library, name);

        if (!symbol)
            return false;
        memcpy(functions, &symbol, sizeof symbol);
        functions = (char *)functions + sizeof symbol;
    }
    return true;
}

/* One that is loaded comes first, as two can't trace at once; then the loader's; then a toolkit's.
 */
static void *open_cupti(void)
{
    static const char *const names[] = {"libcupti.so", "libcupti.so.13", "libcupti.so.12"};
    const char *homes[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                           "/opt/cuda"};
    const size_t count = sizeof names / sizeof *names;
    void *library = NULL;
    char path[PATH_MAX];

    for (size_t i = 0; !library && i < 2 * count; i++)
        library = dlopen(names[i % count], RTLD_LAZY | (i < count ? RTLD_NOLOAD : 0));
    for (size_t i = 0; !library && i < 2 * sizeof homes / sizeof *homes; i++) {
        if (!homes[i / 2])
            continue;
        snprintf(path, sizeof path, "%s/%slib64/libcupti.so", homes[i / 2],
                 i % 2 ? "extras/CUPTI/" : "");
        library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

/* CUPTI shares one copy of a name among a kernel's records, so the last one's is kept. */
static const char *plain_name(const char *name)
{
    static const char *last;
    static char *plain;

    if (name && name != last) {
        free(plain);
        plain = demangle && strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, NULL) : NULL;
        last = name;
    }
    return !name ? "a kernel" : plain ? plain : name;
}

static void add_record(const struct cupti_record *record)
{
    if (record->kind == TR_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        tr_timeline_add(&tr_cuda_timeline,
                        (struct activity){plain_name(record->name), record->start, record->end,
                                          record->registers, record->local_memory});
    else if (record->kind == TR_CUPTI_ACTIVITY_KIND_MEMSET)
        tr_timeline_add(&tr_cuda_timeline,
                        (struct activity){"[fill]", record->start, .end = record->end});
    else if (record->kind == TR_CUPTI_ACTIVITY_KIND_MEMCPY ||
             record->kind == TR_CUPTI_ACTIVITY_KIND_MEMCPY2)
        tr_timeline_add(&tr_cuda_timeline,
                        (struct activity){"[copy]", record->start, .end = record->end});
}

static void take_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled)
{
    size_t dropped = 0;

    (void)size;
    cupti.dropped(context, stream, &dropped);
    pthread_mutex_lock(&tr_cuda_timeline.lock);
    for (struct cupti_record *record = NULL; cupti.next(buffer, filled, &record) == 0;)
        add_record(record);
    if (dropped)
        tr_timeline_fail(&tr_cuda_timeline, "CUPTI dropped %zu records", dropped);
    pthread_mutex_unlock(&tr_cuda_timeline.lock);
    free(buffer);
}

/* Work that is refused leaves no record, and the rest would read as a gain. */
static void check_call(void *data, int domain, uint32_t number, const struct cupti_call *call)
{
    (void)data, (void)domain, (void)number;
    if (call->site != TR_CUPTI_API_EXIT || *call->result == 0)
        return;
    pthread_mutex_lock(&tr_cuda_timeline.lock);
    tr_timeline_fail(&tr_cuda_timeline, "CUDA refused %s, with error %d", call->function,
                     *call->result);
    pthread_mutex_unlock(&tr_cuda_timeline.lock);
}

/* A call on a graph's node only describes work, and a program may expect it to fail. */
static void watch_calls(int domain)
{
    const char *name;

    for (uint32_t call = 1; call < MOST_CALLS; call++)
        if (cupti.call_name(domain, call, &name) == 0 && name && !strstr(name, "Node") &&
            (strstr(name, "Launch") || strstr(name, "Memcpy") || strstr(name, "Memset")))
            cupti.watch(1, subscriber, domain, call);
}

const char *tr_cupti_attach(void)
{
    static char reason[400];
    void *library = open_cupti();
    const char *text = "an unknown error";

    if (!library || !tr_find_functions(library, function_names, &cupti))
        return "CUPTI, which times kernels, was not found\n  set CUDA_HOME to a CUDA toolkit, or "
               "add the folder of libcupti.so to LD_LIBRARY_PATH" WITHOUT;
    if (!tr_find_functions(RTLD_DEFAULT, "__cxa_demangle", &demangle) &&
        (library = dlopen("libstdc++.so.6", RTLD_LAZY)))
        tr_find_functions(library, "__cxa_demangle", &demangle);

    int result = cupti.subscribe(&subscriber, check_call, NULL);

    if (result == 0) {
        watch_calls(TR_CUPTI_CB_DOMAIN_DRIVER_API);
        watch_calls(TR_CUPTI_CB_DOMAIN_RUNTIME_API);
        result = cupti.register_callbacks(lend_buffer, take_buffer);
    }
    for (size_t i = 0; result == 0 && i < sizeof kinds / sizeof *kinds; i++)
        result = cupti.enable(kinds[i]);
    attached = result == 0;
    if (attached)
        return NULL;
    cupti.explain(result, &text);
    snprintf(reason, sizeof reason,
             "CUPTI can't trace: %s\n  stop any other profiler, and use a toolkit that suits the "
             "driver" WITHOUT,
             text);
    return reason;
}

/* Forced, it also gives the records of work that has not ended, which lack their times. */
void tr_cupti_flush(void)
{
    if (attached && cupti.flush(TR_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != 0)
        tr_timeline_fail(&tr_cuda_timeline, "CUPTI could not hand its records over");
}

void tr_cupti_detach(void)
{
    for (size_t i = 0; attached && i < sizeof kinds / sizeof *kinds; i++)
        cupti.disable(kinds[i]);
    tr_cupti_flush();
    if (subscriber)
        cupti.unsubscribe(subscriber);
    subscriber = NULL;
    attached = false;
}
