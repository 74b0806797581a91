tool_sources += files('allowance.c', 'comparison.c', 'costs.c', 'drift.c', 'estimate.c', 'judge.c',
                      'paired.c', 'paired_open.c', 'reach.c', 'rules.c', 'stored.c', 'whole.c')
