tool_sources += files('arguments.c', 'compare.c', 'diff.c', 'doctor.c', 'doctor_noise.c',
                      'export.c', 'gate.c', 'merge.c', 'report.c')
program_source = files('tare.c')
