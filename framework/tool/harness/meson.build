tool_sources += files('cases.c', 'instruments.c', 'parse.c', 'run.c', 'serve.c', 'shell.c',
                      'watch.c')
