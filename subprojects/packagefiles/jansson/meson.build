# Builds jansson for Linux or macOS, as a static library that goes inside libtare.
project('jansson', 'c', version: '2.14', license: 'MIT',
  default_options: ['c_std=gnu11', 'warning_level=0', 'werror=false'])

configure_file(input: 'src/jansson_config.h.in', output: 'jansson_config.h', configuration: {
  'var': 'var', # only in a comment
  'json_inline': 'inline',
  'json_have_long_long': 1,
  'json_have_localeconv': 1,
  'json_have_atomic_builtins': 1,
  'json_have_sync_builtins': 1,
})

settings = {'USE_URANDOM': 1}
foreach feature : ['ATOMIC_BUILTINS', 'CLOSE', 'FCNTL_H', 'GETPID', 'GETTIMEOFDAY', 'OPEN', 'READ',
                   'SCHED_H', 'SCHED_YIELD', 'STDINT_H', 'SYS_STAT_H', 'SYS_TIME_H', 'SYS_TYPES_H',
                   'UNISTD_H']
  settings += {'HAVE_' + feature: 1}
endforeach
configure_file(output: 'jansson_private_config.h', configuration: settings)

sources = []
foreach name : ['dump', 'error', 'hashtable', 'hashtable_seed', 'load', 'memory', 'pack_unpack',
                'strbuffer', 'strconv', 'utf', 'value', 'version']
  sources += 'src' / name + '.c'
endforeach

jansson_dep = declare_dependency(
  include_directories: include_directories('.', 'src'),
  link_with: static_library('jansson', sources, c_args: '-DHAVE_CONFIG_H', pic: true,
                            gnu_symbol_visibility: 'hidden'))
