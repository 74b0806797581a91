tool_sources += files('blame.c', 'explain.c', 'same_code.c', 'deltas.c')
