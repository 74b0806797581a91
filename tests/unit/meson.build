# A folder for each folder of the source. Each file is a cmocka program.
cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)

unit_tests = [
  'compare/test_estimate',
  'compare/test_paired',
  'compare/test_rules',
  'compare/test_stored',
  'counters/test_counters',
  'counters/test_event_list',
  'history/test_search',
  'os/test_cpus',
  'profile/test_blame',
  'profile/test_disassembly',
  'protocol/test_channel',
  'read/test_document',
  'regions/test_ledger',
  'registry/test_registry',
  'report/test_history',
  'results/test_derive',
  'runner/test_amortised',
  'runner/test_calibrate',
  'runner/test_quiet',
  'runner/test_schedule',
  'sides/test_link',
  'sides/test_products',
  'sides/test_programs',
  'stats/test_coverage',
  'stats/test_growth',
  'stats/test_summary',
  'stats/test_traces',
  'stats/test_trend',
  'worker/test_signs',
]
simulation = static_library('simulation', 'simulation.c', dependencies: [internal_dep, cmocka])

# These are too long to repeat under a sanitizer.
simulations = ['compare/test_paired', 'compare/test_stored', 'profile/test_blame',
               'report/test_history', 'runner/test_amortised', 'stats/test_coverage']

foreach name : unit_tests
  program = executable(name.underscorify(), name + '.c', link_with: simulation,
                       dependencies: [internal_dep, cmocka])
  suite = name.startswith('regions/') ? ['unit', 'threads'] : ['unit']
  suite += name in simulations ? ['slow', 'unsanitized'] : []
  test(name, program, suite: suite, protocol: 'tap', timeout: 300,
       env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP', 'TARE_TESTS': meson.current_source_dir() / '..'})
endforeach

subdir('instruments')
subdir('os')
