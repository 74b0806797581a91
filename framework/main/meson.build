library_sources += files('bench.c', 'checkpoint.c', 'command.c', 'flags.c', 'loop_only.c',
                         'print_results.c', 'progress.c', 'run_flags.c', 'table.c', 'units.c')
main_source = files('main.c')
