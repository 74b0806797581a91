tool_sources += files('comparison.c', 'drift.c', 'estimate.c', 'judge.c', 'paired.c',
                      'paired_open.c', 'rules.c', 'stored.c', 'whole.c')
