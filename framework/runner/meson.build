library_sources += files('agreement.c', 'assess.c', 'calibrate.c', 'check.c', 'connection.c',
                         'count.c', 'program.c', 'record.c', 'round.c', 'schedule.c', 'select.c',
                         'unavailable.c', 'warnings.c', 'worker.c')
