library_sources += files('context.c', 'derive.c', 'json.c', 'results.c', 'write.c')
