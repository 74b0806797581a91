tool_sources += files('build.c', 'cache.c', 'call.c', 'choose.c', 'cmake.c', 'commands.c',
                      'compilers.c', 'copies.c',
                      'copying.c', 'export.c', 'fairness.c', 'gbench.c', 'layouts.c',
                      'lfs.c', 'link.c', 'log.c', 'missing.c', 'own_git.c', 'paths.c',
                      'placement.c', 'presets.c', 'products.c', 'programs.c', 'provenance.c',
                      'relink.c', 'repository.c', 'setting.c', 'sides.c', 'snapshot.c',
                      'stand_in.c', 'suite.c', 'targets.c', 'tree.c')

# Where `tare` finds what it builds Google Benchmark suites on.
shared_ending = host_machine.system() == 'darwin' ? 'dylib' : 'so'
bin_to_prefix = []
foreach part : get_option('bindir').split('/')
  bin_to_prefix += '..'
endforeach
jansson_flags = []
if jansson.type_name() != 'internal'
  jansson_folder = jansson.get_variable(pkgconfig: 'libdir', default_value: '/usr/lib')
  jansson_flags += jansson_folder.startswith('/usr/lib') ? [] : ['-L' + jansson_folder]
  jansson_flags += '-ljansson'
endif
places = configuration_data()
foreach name, value : {
  'SOURCES': meson.project_source_root(),
  'BIN_TO_PREFIX': get_option('bindir').startswith('/') ? get_option('prefix')
                                                        : '/'.join(bin_to_prefix),
  'INCLUDEDIR': get_option('includedir'),
  'LIBDIR': get_option('libdir'),
  'SHARED_LIBRARY': 'libtare.' + shared_ending,
  'JANSSON_FLAGS': '\\n'.join(jansson_flags),
}
  places.set_quoted('TR_' + name, value)
endforeach
tool_sources += configure_file(output: 'gbench_places.h', configuration: places)
