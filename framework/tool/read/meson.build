tool_sources += files('comparison.c', 'document.c', 'gbench_cases.c', 'gbench_rows.c', 'merge.c',
                      'reader.c', 'repair.c', 'results.c')
