"""The opencl instrument, on a real loader and driver."""
import sys

import pytest

from cases import assert_failed, median, metric
from harness import BUILD, CFLAGS, LIBS, SANITIZE, SOURCE, build, by_name, measure, need, run
from harness import strict_json, tare

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="devices are timed only on Linux")

BRIEF = ["--processes=2", "--samples=2", "--iterations=20", "--instruments=wall"]
COMMON = r"""
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

static cl_command_queue plain, listed;
static cl_kernel first, second;
static cl_mem out;
static size_t one = 1;

/* The kernels are in no code of the host's. */
static void set_up(void)
{
    const char *text = "#define STEPS(n) uint x = *o; for (int i = 0; i < n; i++) "
                       "x = (x * 31 + 7) ^ (x >> 3); *o = x\n"
                       "kernel void first(global uint *o) { STEPS(20000); }"
                       "kernel void second(global uint *o) { STEPS(N); }";
    const char *options = strstr(program_invocation_name, "slower") ? "-DN=400000" : "-DN=20000";
    cl_platform_id platform;
    cl_device_id device;

    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);

    clBuildProgram(program, 0, NULL, options, NULL, NULL);
    plain = clCreateCommandQueue(context, device, 0, NULL);
    listed = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    out = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL);
    first = clCreateKernel(program, "first", NULL);
    second = clCreateKernel(program, "second", NULL);
    clSetKernelArg(first, 0, sizeof out, &out);
    clSetKernelArg(second, 0, sizeof out, &out);
}
#define LAUNCH(queue, kernel, event) \
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, event)
"""
CASES = "#include <errno.h>\n#include <tare.h>\n" + COMMON + r"""
__attribute__((constructor)) static void early(void)
{
    if (getenv("EARLY"))
        set_up();
}
BENCHMARK(pair)
{
    if (!plain)
        set_up();
    TARE_LOOP(state) {
        LAUNCH(plain, first, NULL);
        LAUNCH(plain, second, NULL);
    }
}
BENCHMARK(queues)
{
    static cl_uint copy;

    set_up();
    TARE_LOOP(state) {
        LAUNCH(plain, first, NULL);
        LAUNCH(listed, second, NULL);
        clEnqueueReadBuffer(listed, out, CL_FALSE, 0, 4, &copy, 0, NULL, NULL);
    }
}
BENCHMARK(own_events)
{
    set_up();
    TARE_LOOP(state) {
        cl_ulong start = 0, end = 0;
        cl_event event;

        LAUNCH(plain, first, &event);
        clWaitForEvents(1, &event);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
        clReleaseEvent(event);
        tare_add_time(state, (double)(end - start));
    }
}
BENCHMARK(refused)
{
    set_up();
    TARE_LOOP(state) { clEnqueueNDRangeKernel(plain, first, 9, NULL, &one, NULL, 0, NULL, NULL); }
}
BENCHMARK(host) { TARE_LOOP(state) { tare_clobber(); } }
"""


@pytest.fixture(scope="module")
def headers():
    if run("pkg-config", "OpenCL", code=None).returncode:
        pytest.skip("OpenCL's headers and loader are not installed")


@pytest.fixture(scope="module")
def folder(headers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("opencl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POCL_CACHE_DIR", str(folder))
        patch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # The driver's compiler leaks.
        probe = build(folder, "#include <CL/cl.h>\n"
                              "int main(void) { return clGetPlatformIDs(0, 0, &(cl_uint){0}); }",
                      "-lOpenCL", name="probe")
        if run(probe, code=None).returncode:
            pytest.skip("there is no OpenCL driver")
        (folder / "slower").write_bytes(
            build(folder, CASES, "-D_GNU_SOURCE", "-lOpenCL").read_bytes())
        (folder / "slower").chmod(0o755)
        yield folder


def case(folder, name, *flags, **options):
    return by_name(measure(folder / "bench", "--filter", name, *BRIEF, *flags, **options))[name]


@pytest.mark.parametrize("flags, env", [([], {}), ([], {"EARLY": 1}), (["--in-process"], {})],
                         ids=["plain", "before-main", "in-process"])
def test_a_loop_that_only_enqueues_is_waited_for(folder, flags, env):
    if flags and SANITIZE:
        pytest.skip("the driver's compiler replaces the signal stack of the sanitizer's thread")
    pair = case(folder, "pair", *flags, env=env)
    assert metric(pair, "opencl.launches")["min"] == metric(pair, "opencl.launches")["max"] == 2
    assert 0 < metric(pair, "opencl.time")["min"] <= metric(pair, "wall.time")["min"]
    assert set(metric(pair, "opencl.time")["parts"]) == {"first", "second"}
    assert pair["gates"] == ["opencl.time", "wall.time"]


def test_every_queue_counts_and_so_do_copies(folder):
    document = measure(folder / "bench", "--filter=queues", *BRIEF)
    queues = by_name(document)["queues"]
    assert median(queues, "opencl.launches") == 2
    assert set(metric(queues, "opencl.time")["parts"]) == {"first", "second", "[copy]"}
    assert ", driver " in document["context"]["opencl"]


def test_a_loop_that_waits_gets_exactly_the_times_of_its_own_events(folder):
    own = case(folder, "own_events")
    assert median(own, "opencl.time") == pytest.approx(median(own, "manual.time"), rel=1e-5)


def test_a_case_that_leaves_the_device_alone_has_no_trace_of_it(folder):
    host = case(folder, "host")
    assert list(host["instruments"]) == ["wall"] and "opencl" not in str(host.get("unavailable"))


def test_a_kernel_that_is_refused_fails_the_case(folder):
    assert_failed(case(folder, "refused", code=3), "refused to enqueue first, with error -53")


def test_a_loader_that_takes_no_layer_fails_the_case_with_the_cure(folder, tmp_path):
    (tmp_path / "hide.c").write_text("""
        #include <string.h>
        extern char **environ;
        char *getenv(const char *name)
        {
            for (char **at = environ; strcmp(name, "OPENCL_LAYERS") && *at; at++)
                if (!strncmp(*at, name, strlen(name)) && (*at)[strlen(name)] == '=')
                    return *at + strlen(name) + 1;
            return 0;
        }""")
    run("cc", "-shared", "-fPIC", "hide.c", "-o", "hide.so", cwd=tmp_path)
    env = {"LD_PRELOAD": tmp_path / "hide.so",
           "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"}
    assert_failed(case(folder, "pair", code=3, env=env), "did not take tare's layer", "clFinish")


def test_a_slower_kernel_is_named_though_the_hosts_code_is_the_same(folder):
    rows = strict_json(tare("compare", folder / "bench", folder / "slower", "--filter=pair",
                            "--json=-", *BRIEF, "--processes=8", code=1).stdout)["cases"]
    row = next(row for row in rows if row["metric"] == "opencl.time")
    assert (row["verdict"], row["functions"][0]["name"]) == ("regressed", "second")
    assert not any(row.get("same_code") for row in rows)


def test_a_google_benchmark_suite_is_timed_on_the_device_too(folder):
    need("c++")
    (folder / "suite.cc").write_text("#include <benchmark/benchmark.h>\n" + COMMON + """
        static void launch(benchmark::State &state)
        {
            if (!plain)
                set_up();
            for (auto _ : state)
                LAUNCH(plain, first, NULL);
        }
        BENCHMARK(launch);
        BENCHMARK_MAIN();""")
    run("c++", *CFLAGS, f"-I{SOURCE / 'include/tare-gbench'}", "suite.cc",
        BUILD / "libtare-gbench.a", *LIBS[1:], "-lOpenCL", "-o", "suite", cwd=folder)
    assert median(by_name(measure(folder / "suite", *BRIEF))["launch"], "opencl.launches") == 1


def test_the_places_and_constants_are_those_of_the_real_headers(headers, tmp_path):
    need("c++")
    (tmp_path / "check.cc").write_text("""
        #define CL_TARGET_OPENCL_VERSION 300
        #include <CL/cl_layer.h>
        #include <cstddef>
        #include <tuple>
        #include "lists.h"
        template <size_t N, class R, class... A> constexpr bool gives_event(R (*)(A...))
        {
            return std::is_same<std::tuple_element_t<N, std::tuple<A...>>, cl_event *>::value;
        }
        #define EQUAL(name, number) static_assert((name) == (number), #name);
        #define CALL(name, place) EQUAL(offsetof(cl_icd_dispatch, name), place * sizeof(void *))
        #define EVENT(name, place, event, label) EQUAL(gives_event<event>(decltype(&name){}), true)
        #define COMMAND(name, place, event, label) CALL(name, place) EVENT(name, 0, event, 0)
        TR_CL_CONSTANTS(EQUAL) TR_CL_CALLS(CALL) TR_CL_COMMANDS(COMMAND) TR_CL_EXTENSIONS(EVENT)""")
    macros = run("cc", "-E", "-dM", *CFLAGS, SOURCE / "instruments/device/opencl.h").stdout
    (tmp_path / "lists.h").write_text(
        "".join(line for line in macros.splitlines(True) if line.startswith("#define TR_CL_")))
    run("c++", "-std=c++17", "-fsyntax-only", "-w", tmp_path / "check.cc")


def test_the_example_runs(folder):
    if not (BUILD / "benchmarks/opencl").exists():
        pytest.skip("the examples were not built")
    cases = measure(BUILD / "benchmarks/opencl", "--filter=*65536", *BRIEF)["cases"]
    assert [median(each, "opencl.launches") for each in cases] == [2]
