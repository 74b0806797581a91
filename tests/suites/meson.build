# Benchmark executables for the end-to-end tests: harness.suite('NAME') is built from NAME.c.
suite_names = [
]

suites = []
foreach name : suite_names
  suites += executable(name, name + '.c', dependencies: tare_main_dep, c_args: source_args,
                       override_options: ['optimization=2'])
endforeach
