library_sources += files('agreement.c', 'assess.c', 'calibrate.c', 'check.c', 'connection.c',
                         'count.c', 'machine.c', 'program.c', 'record.c', 'round.c', 'schedule.c',
                         'select.c', 'survey.c', 'unavailable.c', 'warnings.c', 'worker.c')
