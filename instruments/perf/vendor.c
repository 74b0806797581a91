/* Vendors' event names, through libpfm4. It is loaded only when such a name is used, so tare
 * neither builds against it nor needs it. */
#include "perf.h"

#include <dlfcn.h>
#include <pthread.h>

enum { USER_LEVEL = 8, FOR_PERF_EVENT = 1 };

/* libpfm's pfm_perf_encode_arg_t. */
struct encoding {
    struct perf_event_attr *attr;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

static int (*encode)(const char *name, int levels, int interface, struct encoding *out);
static const char *(*describe)(int code);
static int status;

static void load(void)
{
    void *library = dlopen("libpfm.so.4", RTLD_NOW);
    int (*initialize)(void);

    if (!library)
        return;
    *(void **)&initialize = dlsym(library, "pfm_initialize");
    *(void **)&describe = dlsym(library, "pfm_strerror");
    if (initialize && describe) {
        status = initialize();
        *(void **)&encode = dlsym(library, "pfm_get_os_event_encoding");
    }
}

bool tr_perf_encode_vendor(struct perf_event *event)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct encoding encoding = {.attr = &event->attr, .size = sizeof encoding};

    pthread_once(&once, load);
    if (!encode) {
        tr_perf_refuse(event, "vendors' event names need libpfm4, which is not installed\n"
                              "  install it, or give the event's code as rNNN");
        return false;
    }

    int code = status ? status : encode(event->request.name, USER_LEVEL, FOR_PERF_EVENT, &encoding);

    if (code)
        tr_perf_refuse(event,
                       "libpfm4 can't encode %s for this CPU: %s\n"
                       "  check the name, or give the event's code as rNNN",
                       event->request.name, describe(code));
    return code == 0;
}
