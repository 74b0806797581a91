library_sources += files('calls.c', 'collect.c', 'ledger.c', 'settings.c', 'signals.c', 'threads.c',
                         'write.c')
