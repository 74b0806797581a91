library_sources += files('flags.c', 'status.c')

main_source = files('main.c')
program_source = files('tare.c')
