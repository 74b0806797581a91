library_sources += files('interval.c', 'order.c', 'series.c')
