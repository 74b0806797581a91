library_sources += files('axis.c', 'registry.c')
