library_sources += files('body.c', 'cases.c', 'command_line.c', 'complexity.c', 'counters.c',
                         'document.c', 'flags.c', 'machine.c', 'replay.c', 'rows.c', 'run.c')
gbench_source = files('range.c')
gbench_main_source = files('main.c')
