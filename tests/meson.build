# Each folder's meson.build adds to these: cmocka programs, and benchmark executables that the
# end-to-end tests run.
subdir('unit')
subdir('fuzz')
subdir('suites')
subdir('e2e')
