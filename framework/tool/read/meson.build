tool_sources += files('fields.c', 'gbench.c', 'merge.c', 'read.c', 'read_comparison.c',
                      'read_gbench.c', 'read_results.c', 'scan.c')
