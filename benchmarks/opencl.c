/* Kernels on an OpenCL device. The loop only enqueues: tare waits for the device, and times it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <tare.h>

static const char *source = "kernel void scale(global float *y, global const float *x) {"
                            "    size_t i = get_global_id(0);"
                            "    y[i] = 2 * x[i];"
                            "}"
                            "kernel void smooth(global float *x, global const float *y) {"
                            "    size_t i = get_global_id(0), n = get_global_size(0);"
                            "    x[i] = (y[i] + y[(i + 1) % n]) / 4;"
                            "}";

static cl_kernel kernel_of(cl_program program, const char *name, cl_mem out, cl_mem in)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);

    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &in);
    return kernel;
}

BENCHMARK(scale_and_smooth, .args = TARE_INTS("n", 1 << 16, 1 << 20))
{
    size_t n = tare_arg(state, 0);
    cl_platform_id platform;
    cl_device_id device;
    const float one = 1;

    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
        tare_skip(state, "there is no OpenCL device");
        return;
    }

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS)
        tare_fail(state, "the kernels don't build");

    cl_mem x = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(float), NULL, NULL);
    cl_mem y = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(float), NULL, NULL);
    cl_kernel scale = kernel_of(program, "scale", y, x),
              smooth = kernel_of(program, "smooth", x, y);

    clEnqueueFillBuffer(queue, x, &one, sizeof one, 0, n * sizeof one, 0, NULL, NULL);
    tare_set_items(state, n);
    TARE_LOOP(state) {
        clEnqueueNDRangeKernel(queue, scale, 1, NULL, &n, NULL, 0, NULL, NULL);
        clEnqueueNDRangeKernel(queue, smooth, 1, NULL, &n, NULL, 0, NULL, NULL);
    }
    clReleaseKernel(scale);
    clReleaseKernel(smooth);
    clReleaseMemObject(x);
    clReleaseMemObject(y);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
