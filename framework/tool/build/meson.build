tool_sources += files('build.c', 'cache.c', 'compilers.c', 'copying.c', 'export.c', 'lfs.c', 'layouts.c', 'link.c', 'placement.c',
                      'repository.c', 'sides.c', 'snapshot.c', 'tree.c')
