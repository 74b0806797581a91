tool_sources += files('trend.c')
library_sources += files('interval.c', 'order.c', 'paired.c', 'series.c', 'shape.c')
tool_sources += files('drift.c')
