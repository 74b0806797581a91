library_sources += files('assembly.c', 'callgrind.c', 'disassembly.c', 'hot.c', 'listing.c',
                         'profile.c', 'sample.c', 'sources.c', 'symbols.c')
