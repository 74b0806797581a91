library_sources += files('comparison.c', 'context.c', 'results.c')
library_sources += files('derive.c')
library_sources += files('decimal.c', 'emit.c', 'write.c')
