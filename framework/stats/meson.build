library_sources += files('interval.c', 'order.c', 'series.c')
tool_sources += files('trend.c')
