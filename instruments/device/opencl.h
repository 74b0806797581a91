/* What the OpenCL instrument needs of OpenCL's headers, which tare builds without; and its layer.
 */
#ifndef TR_OPENCL_H
#define TR_OPENCL_H

#include "timeline.h"

/* Each call that gives a device work: its place in the loader's table, the place of the event among
 * its arguments, and what to call the work if it is no kernel. */
#define TR_CL_COMMANDS(DO)                                                                         \
    DO(clEnqueueNDRangeKernel, 59, 8, NULL)                                                        \
    DO(clEnqueueTask, 60, 4, NULL)                                                                 \
    DO(clEnqueueNativeKernel, 61, 9, "a native kernel")                                            \
    DO(clEnqueueReadBuffer, 48, 8, "[copy]")                                                       \
    DO(clEnqueueWriteBuffer, 49, 8, "[copy]")                                                      \
    DO(clEnqueueCopyBuffer, 50, 8, "[copy]")                                                       \
    DO(clEnqueueReadImage, 51, 10, "[copy]")                                                       \
    DO(clEnqueueWriteImage, 52, 10, "[copy]")                                                      \
    DO(clEnqueueCopyImage, 53, 8, "[copy]")                                                        \
    DO(clEnqueueCopyImageToBuffer, 54, 8, "[copy]")                                                \
    DO(clEnqueueCopyBufferToImage, 55, 8, "[copy]")                                                \
    DO(clEnqueueReadBufferRect, 86, 13, "[copy]")                                                  \
    DO(clEnqueueWriteBufferRect, 87, 13, "[copy]")                                                 \
    DO(clEnqueueCopyBufferRect, 88, 12, "[copy]")                                                  \
    DO(clEnqueueMigrateMemObjects, 104, 6, "[copy]")                                               \
    DO(clEnqueueSVMMemcpy, 129, 7, "[copy]")                                                       \
    DO(clEnqueueSVMMigrateMem, 139, 7, "[copy]")                                                   \
    DO(clEnqueueFillBuffer, 102, 8, "[fill]")                                                      \
    DO(clEnqueueFillImage, 103, 7, "[fill]")                                                       \
    DO(clEnqueueSVMMemFill, 130, 7, "[fill]")                                                      \
    DO(clEnqueueMapBuffer, 56, 8, "[map]")                                                         \
    DO(clEnqueueMapImage, 57, 10, "[map]")                                                         \
    DO(clEnqueueUnmapMemObject, 58, 5, "[map]")                                                    \
    DO(clEnqueueSVMMap, 131, 7, "[map]")                                                           \
    DO(clEnqueueSVMUnmap, 132, 4, "[map]")

/* Extensions are in no table, so theirs are places beyond its end. */
#define TR_CL_EXTENSIONS(DO)                                                                       \
    DO(clEnqueueCommandBufferKHR, 140, 5, "[command buffer]")                                      \
    DO(clEnqueueMemcpyINTEL, 141, 7, "[copy]")                                                     \
    DO(clEnqueueMemFillINTEL, 142, 7, "[fill]")

/* The other calls that the layer makes or replaces, and their places. */
#define TR_CL_CALLS(DO)                                                                            \
    DO(clGetDeviceInfo, 3)                                                                         \
    DO(clCreateCommandQueue, 9)                                                                    \
    DO(clGetKernelInfo, 39)                                                                        \
    DO(clWaitForEvents, 41)                                                                        \
    DO(clGetEventInfo, 42)                                                                         \
    DO(clRetainEvent, 43)                                                                          \
    DO(clReleaseEvent, 44)                                                                         \
    DO(clGetEventProfilingInfo, 45)                                                                \
    DO(clGetExtensionFunctionAddressForPlatform, 107)                                              \
    DO(clCreateCommandQueueWithProperties, 123)

#define TR_CL_CONSTANTS(DO)                                                                        \
    DO(CL_COMPLETE, 0)                                                                             \
    DO(CL_QUEUE_PROFILING_ENABLE, 2)                                                               \
    DO(CL_INVALID_VALUE, -30)                                                                      \
    DO(CL_DEVICE_NAME, 0x102b)                                                                     \
    DO(CL_DRIVER_VERSION, 0x102d)                                                                  \
    DO(CL_QUEUE_PROPERTIES, 0x1093)                                                                \
    DO(CL_KERNEL_FUNCTION_NAME, 0x1190)                                                            \
    DO(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11d3)                                                  \
    DO(CL_PROFILING_COMMAND_START, 0x1282)                                                         \
    DO(CL_PROFILING_COMMAND_END, 0x1283)                                                           \
    DO(CL_LAYER_API_VERSION, 0x4240)                                                               \
    DO(CL_LAYER_API_VERSION_100, 100)

/* Has the loader take the layer, unless OpenCL has started. It may be called again. */
void tr_layer_install(void);
bool tr_layer_is_in_use(void);

/* While it follows them, commands that have ended are added to this. */
extern struct timeline tr_opencl_timeline;
void tr_layer_follow(bool on);

/* Waits for all commands; and adds those that have ended. */
void tr_layer_wait(void);
void tr_layer_collect(void);

const char *tr_layer_devices(void); /* those that have had a queue, with their drivers */

#endif
