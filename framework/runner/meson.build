library_sources += files('assess.c', 'calibrate.c', 'check.c', 'count.c', 'evidence.c', 'link.c',
                         'origin.c', 'outputs.c', 'probe.c', 'process.c', 'program.c', 'record.c',
                         'round.c', 'schedule.c', 'select.c', 'sitting.c', 'warnings.c')
