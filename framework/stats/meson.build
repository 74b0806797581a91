library_sources += files('interval.c', 'order.c', 'pairs.c', 'series.c', 'shape.c', 'spikes.c')
