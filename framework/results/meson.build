library_sources += files('comparison.c', 'context.c', 'results.c')
