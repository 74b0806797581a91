project('tare', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=0.61.0',
  default_options: ['c_std=c11', 'warning_level=3', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
source_args = ['-D_GNU_SOURCE', '-D_DARWIN_C_SOURCE']
source_args += cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wstrict-prototypes',
                                          '-Wno-format-truncation')
source_args += '-funwind-tables' # an exception from a C++ `prepare` passes through the library
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif
if cc.get_id() == 'clang' and get_option('debug')
  source_args += '-gdwarf-4' # Valgrind 3.19 gives up on a program with any of clang's DWARF 5
endif
system_deps = [
  dependency('threads'),
  dependency('iconv'), # macOS keeps this part of its C library in a file of its own
  cc.find_library('m', required: false),
  cc.find_library('dl', required: false),
]
jansson = dependency('jansson', version: '>=2.12')

public_include = include_directories('include')
private_include = include_directories('include', 'framework', 'instruments')

# Each folder adds to what users link, or to what only the `tare` program needs.
library_sources = []
tool_sources = []
subdir('instruments')
subdir('framework')

# A project that carries tare links it statically, and has no use for it once installed.
standalone = not meson.is_subproject()

# Apple's linker takes no version script; hidden visibility gives the same exports there.
version_script = meson.current_source_dir() / 'packaging' / 'tare.map'
export_args = host_machine.system() == 'darwin' ? [] : ['-Wl,--version-script=' + version_script]

libraries = both_libraries('tare', library_sources,
  objects: instruments.extract_all_objects(recursive: false),
  include_directories: private_include,
  c_args: source_args,
  link_args: export_args,
  link_depends: version_script,
  dependencies: [jansson, system_deps],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  build_by_default: standalone,
  install: standalone)
main_library = static_library('tare-main', main_source,
  include_directories: public_include,
  pic: true,
  install: standalone)
tool_library = static_library('tare-tool', tool_sources,
  include_directories: private_include,
  c_args: source_args,
  dependencies: [jansson, system_deps])

tare_dep = declare_dependency(
  include_directories: public_include,
  link_with: libraries.get_static_lib(),
  dependencies: system_deps)
tare_main_dep = declare_dependency(link_with: main_library, dependencies: tare_dep)
internal_dep = declare_dependency(
  include_directories: private_include,
  compile_args: source_args,
  link_with: [tool_library, libraries.get_static_lib()],
  dependencies: [jansson, system_deps])

tare_program = executable('tare', program_source, dependencies: internal_dep, install: standalone)

meson.override_dependency('tare', tare_dep)
meson.override_dependency('tare-main', tare_main_dep)
meson.override_find_program('tare', tare_program)

# Google Benchmark's headers have a folder of their own, so that they never hide the real ones.
gbench_library = static_library('tare-gbench', gbench_source,
  include_directories: public_include,
  pic: true,
  build_by_default: standalone,
  install: standalone)
gbench_main_library = static_library('tare-gbench-main', gbench_main_source,
  include_directories: public_include,
  pic: true,
  build_by_default: standalone,
  install: standalone)
gbench_dep = declare_dependency(include_directories: include_directories('include/tare-gbench'),
                                link_with: gbench_library, dependencies: tare_dep)
meson.override_dependency('tare-gbench', gbench_dep)
meson.override_dependency('tare-gbench-main',
  declare_dependency(link_with: gbench_main_library, dependencies: gbench_dep))

man_page = []
if standalone
  subdir('packaging')
endif
if get_option('benchmarks').disable_auto_if(not standalone).allowed()
  subdir('benchmarks')
endif
if get_option('tests').disable_auto_if(not standalone).allowed()
  subdir('tests')
endif
