library_sources += files('counters.c', 'event_list.c', 'system.c')
