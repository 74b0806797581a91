# What `meson install` adds to the libraries and the program.
install_subdir(meson.project_source_root() / 'include', strip_directory: true,
               install_dir: get_option('includedir'))

# Even /usr/local needs the run path: the loader only looks there after ldconfig has run.
# nvcc takes neither -Wl nor -pthread.
run_path = host_machine.system() == 'darwin' ? '-Wl,-rpath,${libdir}' : '-Xlinker -rpath=${libdir}'
run_path = get_option('prefix') == '/usr' ? [] : [run_path]

pkgconfig = import('pkgconfig')
pkgconfig.generate(libraries.get_shared_lib(),
  name: 'tare',
  description: 'Benchmarks, counters and regions, for a program with its own main',
  libraries: run_path)
pkgconfig.generate(
  name: 'tare-main',
  description: 'Benchmarks, with a main that runs them',
  libraries: ['-L${libdir}', '-ltare-main'],
  requires: 'tare = ' + meson.project_version())

pkgconfig.generate(
  name: 'tare-gbench',
  description: 'Google Benchmark\'s interface on tare, for a suite with its own main',
  subdirs: ['.', 'tare-gbench'],
  libraries: ['-L${libdir}', '-ltare-gbench', '-lm', '-lpthread'],
  requires: 'tare = ' + meson.project_version())
pkgconfig.generate(
  name: 'tare-gbench-main',
  description: 'Google Benchmark\'s interface on tare, with a main',
  libraries: ['-L${libdir}', '-ltare-gbench-main'],
  requires: 'tare-gbench = ' + meson.project_version())

# Written out here, as meson's own CMake module would make CMake a need of every build.
fs = import('fs')
cmake_folder = get_option('libdir') / 'cmake' / 'tare'
cmake_values = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_SIZE': cc.sizeof('void *'),
  'FOLDER': get_option('prefix') / cmake_folder,
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'SHARED': fs.name(libraries.get_shared_lib().full_path()),
  'JANSSON': jansson.type_name() == 'internal' ? '' : 'jansson',
  'JANSSON_FOLDER': jansson.get_variable(pkgconfig: 'libdir', default_value: ''),
}
foreach name : ['tare-config.cmake', 'tare-config-version.cmake']
  configure_file(input: 'cmake' / name + '.in', output: name, configuration: cmake_values,
                 format: 'cmake@', install_dir: cmake_folder)
endforeach
install_data('cmake/tare-standards.cmake', install_dir: cmake_folder)

install_data('ci/tare-ci', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')

install_data('../docs/schema/tare-results.schema.json', '../docs/schema/tare-comparison.schema.json',
             install_dir: get_option('datadir') / 'tare' / 'schema')
install_data('completion/tare.bash', rename: 'tare',
             install_dir: get_option('datadir') / 'bash-completion' / 'completions')
install_data('completion/_tare', install_dir: get_option('datadir') / 'zsh' / 'site-functions')

# The page is made from --help, so a cross-build, which cannot run its programs, goes without.
if not meson.is_cross_build()
  no_cases = executable('no-cases', main_source, dependencies: tare_dep)
  man_page = custom_target('tare.1',
    command: [find_program('python3'), files('man/write.py', 'man/tare.1.in'),
              tare_program, no_cases],
    output: 'tare.1',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1')
endif
