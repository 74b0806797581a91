library_sources += files('amortise.c', 'context.c', 'derive.c', 'functions.c', 'json.c', 'outcome.c',
                         'results.c', 'write.c')
