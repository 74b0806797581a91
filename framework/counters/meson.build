library_sources += files('choose.c', 'counters.c', 'event_list.c')
