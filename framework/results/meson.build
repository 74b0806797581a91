library_sources += files('amortise.c', 'context.c', 'derive.c', 'json.c', 'results.c', 'write.c')
