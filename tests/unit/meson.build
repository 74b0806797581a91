# A folder for each folder of the source. Each file is a cmocka program.
cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)

unit_tests = [
  'compare/test_estimate',
  'runner/test_calibrate',
  'stats/test_coverage',
  'read/test_document',
  'report/test_trend',
  'build/test_link',
  'counters/test_counters',
  'counters/test_event_list',
  'regions/test_ledger',
  'results/test_derive',
  'stats/test_summary',
]

foreach name : unit_tests
  program = executable(name.underscorify(), name + '.c', dependencies: [internal_dep, cmocka])
  test(name, program, suite: name.startswith('regions/') ? ['unit', 'threads'] : 'unit',
       protocol: 'tap',
       env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP', 'TARE_TESTS': meson.current_source_dir() / '..'})
endforeach

subdir('instruments')
