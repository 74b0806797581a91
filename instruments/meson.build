# Built apart from the framework, so that instruments can include only the public headers.
instrument_sources = files('builtin.c', 'events.c', 'latency.c', 'manual.c', 'rusage.c', 'wall.c',
                           'kperf/database.c', 'kperf/kperf.c', 'kperf/system.c')
if host_machine.system() == 'darwin'
  instrument_sources += files('macos.c')
else
  instrument_sources += files('linux.c', 'alloc/alloc.c', 'alloc/live.c', 'alloc/malloc.c',
                              'alloc/new.c', 'alloc/redirect.c',
                              'callgrind/callgrind.c', 'callgrind/dump.c', 'callgrind/launcher.c',
                              'device/cuda.c', 'device/cupti.c', 'device/exports.c',
                              'device/layer.c', 'device/opencl.c', 'device/timeline.c',
                              'perf/encode.c', 'perf/group.c', 'perf/kernel.c', 'perf/perf.c',
                              'perf/plan.c', 'perf/reasons.c', 'perf/vendor.c')
endif

instruments = static_library('instruments', instrument_sources,
  include_directories: public_include,
  c_args: source_args,
  dependencies: system_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
