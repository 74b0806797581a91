/* What the cuda instrument needs of CUPTI's headers, which tare builds without; and its tracing. */
#ifndef TR_CUDA_H
#define TR_CUDA_H

#include "timeline.h"

#define TR_CUPTI_CONSTANTS(DO)                                                                     \
    DO(CUPTI_ACTIVITY_KIND_MEMCPY, 1)                                                              \
    DO(CUPTI_ACTIVITY_KIND_MEMSET, 2)                                                              \
    DO(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 10)                                                  \
    DO(CUPTI_ACTIVITY_KIND_MEMCPY2, 22)                                                            \
    DO(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED, 1)                                                        \
    DO(CUPTI_CB_DOMAIN_DRIVER_API, 1)                                                              \
    DO(CUPTI_CB_DOMAIN_RUNTIME_API, 2)                                                             \
    DO(CUPTI_API_EXIT, 1)                                                                          \
    DO(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)

#define TR_CUPTI_NUMBER(name, number) TR_##name = (number),
enum { TR_CUPTI_CONSTANTS(TR_CUPTI_NUMBER) };

/* How the records start, from CUDA 11 on. A copy's or a fill's has only the kind and the times. */
struct cupti_record {
    uint32_t kind;
    uint16_t unused1, registers;
    uint64_t unused2, start, end;
    char unused3[52];
    uint32_t local_memory;
    char unused4[16];
    const char *name;
};

/* How a callback's data start. */
struct cupti_call {
    uint32_t site;
    const char *function;
    const void *unused;
    const int *result;
};

/* Fills function pointers, in the order of the names, which are between spaces. */
bool tr_find_functions(void *library, const char *names, void *functions);

/* Has CUPTI add all kernels, copies and fills to this, and fail it if one is refused. Returns NULL,
 * or why it can't. */
extern struct timeline tr_cuda_timeline;
const char *tr_cupti_attach(void);

void tr_cupti_flush(void); /* so that the timeline has all that has ended */
void tr_cupti_detach(void);

#endif
