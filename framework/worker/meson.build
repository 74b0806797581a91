library_sources += files('apart.c', 'batch.c', 'buffers.c', 'case_metrics.c', 'catalog.c', 'describe.c',
                         'inputs.c', 'job.c', 'label.c', 'loop.c', 'meter.c', 'outputs.c',
                         'samples.c', 'serve.c', 'signs.c', 'team.c')
