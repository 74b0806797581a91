library_sources += files('units.c')
