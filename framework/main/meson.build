library_sources += files('bench.c', 'checkpoint.c', 'flags.c', 'print_results.c', 'progress.c',
                         'run_flags.c', 'status.c', 'table.c', 'units.c')
main_source = files('main.c')
