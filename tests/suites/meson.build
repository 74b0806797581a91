# Benchmark executables for the end-to-end tests: harness.suite('NAME') is built from NAME.c.
suite_names = [
  'clocked',
  'faults',
  'own_main',
  'datasets',
  'declarations',
  'inputs',
  'teams',
  'variants',
  'counted',
  'regional',
]

suites = []
foreach name : suite_names
  suites += executable(name, name + '.c', dependencies: tare_main_dep, c_args: source_args,
                       override_options: ['optimization=2'])
endforeach

# It points a copy of the kperf instrument at the fake library, so it needs the private headers.
suites += [executable('on_fake_mac', 'on_fake_mac.c', dependencies: internal_dep), fake_kperf]
