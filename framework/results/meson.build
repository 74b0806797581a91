library_sources += files('comparison.c', 'context.c', 'results.c')
library_sources += files('derive.c')
