/* Two OpenCL kernels of equal length, of which `second` does PERCENT of its work. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <tare.h>

#ifndef PERCENT
#define PERCENT 100
#endif

static const char format[] = "#define STEPS(n) uint x = *o; for (int i = 0; i < n; i++) x = (x * "
                             "31 + 7) ^ (x >> 3); *o = x\n"
                             "kernel void first(global uint *o) { STEPS(%d); }"
                             "kernel void second(global uint *o) { STEPS(%d); }";

static cl_command_queue queue;
static cl_kernel kernels[2];

static void set_up(tare_state *state, cl_command_queue_properties properties)
{
    int steps = (int)tare_arg(state, 0);
    cl_platform_id platform;
    cl_device_id device;
    char text[sizeof format + 32];

    snprintf(text, sizeof text, format, steps, steps / 100 * PERCENT);
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL, NULL);

    queue = clCreateCommandQueue(context, device, properties, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    for (size_t i = 0; i < 2; i++) {
        kernels[i] = clCreateKernel(program, i ? "second" : "first", NULL);
        clSetKernelArg(kernels[i], 0, sizeof(cl_mem), &out);
    }
}

static void launch(size_t which, cl_event *event)
{
    clEnqueueNDRangeKernel(queue, kernels[which], 1, NULL, &(size_t){1}, NULL, 0, NULL, event);
}

BENCHMARK(plain, .args = TARE_ARGS(10000, 100000))
{
    set_up(state, 0);
    TARE_LOOP(state) {
        launch(0, NULL);
        launch(1, NULL);
    }
}

/* It reads its own events too, and gives their time as manual time. */
BENCHMARK(with_events, .args = TARE_ARGS(10000, 100000))
{
    set_up(state, CL_QUEUE_PROFILING_ENABLE);
    TARE_LOOP(state) {
        cl_event events[2];

        launch(0, &events[0]);
        launch(1, &events[1]);
        clWaitForEvents(2, events);
        for (size_t i = 0; i < 2; i++) {
            cl_ulong start = 0, end = 0;

            clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof start, &start,
                                    NULL);
            clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
            tare_add_time(state, (double)(end - start));
            clReleaseEvent(events[i]);
        }
    }
}
