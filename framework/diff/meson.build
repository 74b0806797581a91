tool_sources += files('build.c', 'cache.c', 'child.c', 'compilers.c', 'files.c', 'git.c',
                      'layouts.c', 'link.c', 'placement.c', 'snapshot.c')
