tool_sources += files('build.c', 'cache.c', 'compilers.c', 'layouts.c', 'link.c', 'placement.c',
                      'repository.c', 'sides.c', 'snapshot.c', 'tree.c')
