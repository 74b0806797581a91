tool_sources += files('brief.c', 'comparison.c', 'costs.c', 'estimate.c', 'forecast.c',
                      'identical.c', 'judge.c', 'libraries.c', 'means.c', 'paired.c',
                      'paired_judge.c', 'paired_open.c', 'parts.c', 'remarks.c', 'rules.c',
                      'stored.c', 'whole.c')
