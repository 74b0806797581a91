library_sources += files('calls.c', 'ledger.c', 'settings.c', 'threads.c', 'write.c')
