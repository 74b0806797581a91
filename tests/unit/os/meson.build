# The code for a Mac, built on Linux against the stand-ins in fake/ for what only a Mac has.
if host_machine.system() == 'linux' and host_machine.cpu_family() == 'x86_64'
  os_folder = meson.project_source_root() / 'framework' / 'os'
  program = executable('test_systems', 'test_systems.c', os_folder / 'design.c',
                       os_folder / 'facts_macos.c', os_folder / 'features.c',
                       c_args: '-D__APPLE__', include_directories: 'fake',
                       dependencies: [internal_dep, cmocka])
  test('os/test_systems', program, suite: 'unit', protocol: 'tap',
       env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'})
endif
