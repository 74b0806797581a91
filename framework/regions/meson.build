library_sources += files('record.c', 'registry.c', 'report.c', 'settings.c', 'ledger.c')
