# Built apart from the framework, so that instruments can include only the public headers.
instrument_sources = files('builtin.c', 'events.c', 'wall.c')

instruments = static_library('instruments', instrument_sources,
  include_directories: public_include,
  c_args: source_args,
  dependencies: system_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true)
