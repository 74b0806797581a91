library_sources += files('interval.c', 'order.c', 'pairs.c', 'partition.c', 'runs.c', 'series.c',
                         'shape.c', 'states.c', 'trend.c')
