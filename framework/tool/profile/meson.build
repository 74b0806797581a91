tool_sources += files('blame.c', 'deltas.c', 'edits.c', 'explain.c')
