library_sources += files('error.c', 'index.c', 'input.c', 'interrupt.c', 'memory.c', 'number.c',
                         'output.c', 'text.c', 'unicode.c')
