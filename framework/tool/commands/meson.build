tool_sources += files('build_flags.c', 'compare.c', 'destination.c', 'diff.c', 'doctor.c',
                      'doctor_noise.c', 'export.c', 'gate.c', 'merge.c', 'report.c', 'stand_in.c')
program_source = files('tare.c')
