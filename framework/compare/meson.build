tool_sources += files('duel.c', 'estimate.c', 'judge.c', 'rules.c', 'stored.c', 'whole.c')
