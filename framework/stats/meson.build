library_sources += files('interval.c', 'order.c', 'pairs.c', 'series.c', 'shape.c', 'states.c')
tool_sources += files('partition.c', 'runs.c', 'trend.c')
