tool_sources += files('comparison.c', 'document.c', 'functions.c', 'gbench_cases.c', 'gbench_rows.c',
                      'gbench_threads.c', 'merge.c', 'reader.c', 'repair.c', 'results.c')
