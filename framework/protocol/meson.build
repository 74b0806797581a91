library_sources += files('channel.c')
