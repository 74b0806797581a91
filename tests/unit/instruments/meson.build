# These run the real instruments on stand-ins for the system.
fake_kperf = shared_module('fake-kperf', 'fake_kperf.c', c_args: source_args)
fake_kperf_args = ['-DFAKE_KPERF="' + fake_kperf.full_path() + '"']

faked_tests = {'kperf': files('test_kperf.c')}
if host_machine.system() == 'linux'
  faked_tests += {'perf': files('test_perf.c', 'fake_linux.c')}
endif

foreach name, sources : faked_tests
  program = executable('test_' + name, sources, c_args: fake_kperf_args,
                       dependencies: [internal_dep, cmocka])
  test('instruments/test_' + name, program, depends: fake_kperf, suite: 'unit', protocol: 'tap',
       env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endforeach
