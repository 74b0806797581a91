tool_sources += files('allowance.c', 'comparison.c', 'costs.c', 'drift.c', 'estimate.c', 'judge.c',
                      'libraries.c', 'paired.c', 'paired_judge.c', 'paired_open.c', 'reach.c',
                      'remarks.c', 'rules.c', 'stored.c', 'whole.c')
