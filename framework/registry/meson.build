library_sources += files('axis.c', 'features.c', 'registry.c')
