# The example suite. Each file stands alone, so that it can be copied into another project.
kernel_sources = files('allocate.c', 'copy.c', 'dot.c', 'hash.c', 'latency.c', 'matmul.c',
                       'oversleep.c', 'reduce.c', 'search.c', 'sort.c')
kernel_deps = [tare_main_dep]

foreach package, source : {'liblz4': 'lz4.c', 'zlib': 'zlib.c', 'libxxhash': 'xxhash.c'}
  optional = dependency(package, required: false, method: 'pkg-config')
  if optional.found()
    kernel_sources += files(source)
    kernel_deps += optional
  endif
endforeach

# An absolute path lets the suite run from any folder.
corpus = meson.current_source_dir() / 'corpus'

kernels = executable('kernels', kernel_sources,
  c_args: source_args + ['-DCORPUS="' + corpus + '"'],
  dependencies: kernel_deps,
  implicit_include_directories: false,
  override_options: ['optimization=2'])
benchmark('kernels', kernels, timeout: 300)

if host_machine.system() == 'linux'
  executable('region_cost', 'studies/region_cost.c', c_args: source_args, dependencies: tare_dep)
  if cc.has_function('mallinfo2')
    shared_module('heap', 'instrument/heap.c', include_directories: public_include, name_prefix: '')
  endif
endif

# The examples for devices are programs of their own, as a device takes a while to start.
opencl = dependency('OpenCL', required: false, method: 'pkg-config')
if opencl.found() and host_machine.system() == 'linux'
  executable('opencl', 'opencl.c', dependencies: [tare_main_dep, opencl])
endif

nvcc = find_program('nvcc', required: false)
if nvcc.found() and get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  custom_target('cuda',
    input: ['cuda.cu', main_library, libraries.get_shared_lib()],
    output: 'cuda',
    command: [nvcc, '-O2', '-I' + meson.project_source_root() / 'include', '@INPUT0@', '@INPUT1@',
              '-L' + meson.project_build_root(), '-ltare',
              '-Xlinker', '-rpath=' + meson.project_build_root(), '-o', '@OUTPUT@'],
    build_by_default: true)
endif
