# Builds cmocka for Linux or macOS, as a static library for the unit tests.
project('cmocka', 'c', version: '1.1.5', license: 'Apache-2.0',
  default_options: ['c_std=gnu11', 'warning_level=0', 'werror=false'])

arguments = []
foreach feature : ['CLOCK_REALTIME', 'GCC_THREAD_LOCAL_STORAGE', 'INTTYPES_H', 'SIGLONGJMP',
                   'SIGNAL_H', 'STRINGS_H', 'STRSIGNAL', 'STRUCT_TIMESPEC']
  arguments += '-DHAVE_' + feature
endforeach

headers = include_directories('include')
cmocka_dep = declare_dependency(
  include_directories: headers,
  link_with: static_library('cmocka', 'src/cmocka.c', c_args: arguments,
                            include_directories: headers))
