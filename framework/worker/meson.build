library_sources += files('buffers.c', 'catalog.c', 'claims.c', 'inputs.c', 'job.c', 'loop.c',
                         'meter.c', 'outputs.c', 'survey.c', 'team.c', 'worker.c')
