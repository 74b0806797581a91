library_sources += files('error.c', 'index.c', 'memory.c', 'number.c', 'text.c', 'unicode.c')
