tool_sources += files('blame.c', 'deltas.c', 'explain.c', 'same_code.c')
