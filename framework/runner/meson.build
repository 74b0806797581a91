library_sources += files('agreement.c', 'assess.c', 'calibrate.c', 'check.c', 'clash.c',
                         'connection.c', 'count.c', 'gather.c', 'identity.c', 'machine.c',
                         'program.c', 'quiet.c', 'record.c', 'round.c', 'samples.c', 'sampling.c',
                         'schedule.c', 'select.c', 'sift.c', 'survey.c', 'turns.c', 'unavailable.c',
                         'waiting.c', 'warnings.c', 'worker.c')
