library_sources += files('context.c', 'decimal.c', 'derive.c', 'emit.c', 'results.c', 'write.c',
                         'write_results.c')
