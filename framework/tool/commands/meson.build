tool_sources += files('bisect.c', 'bisect_words.c', 'build_flags.c', 'compare.c', 'destination.c',
                      'diff.c', 'doctor.c', 'doctor_noise.c', 'export.c', 'former.c', 'gate.c',
                      'harness.c', 'merge.c', 'report.c', 'run.c', 'saved.c', 'stand_in.c',
                      'time.c')
program_source = files('tare.c')
