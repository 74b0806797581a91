tool_sources += files('allowance.c', 'brief.c', 'comparison.c', 'costs.c', 'drift.c', 'estimate.c',
                      'identical.c', 'judge.c', 'libraries.c', 'means.c', 'paired.c',
                      'paired_judge.c', 'paired_open.c', 'reach.c', 'remarks.c', 'rules.c',
                      'stored.c', 'whole.c')
