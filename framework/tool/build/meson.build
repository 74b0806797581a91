tool_sources += files('build.c', 'cache.c', 'choose.c', 'cmake.c', 'compilers.c', 'copying.c',
                      'export.c', 'fairness.c', 'inputs.c', 'key.c', 'layouts.c', 'lfs.c', 'link.c',
                      'log.c', 'missing.c', 'placement.c', 'products.c', 'repository.c', 'sides.c',
                      'snapshot.c', 'tree.c')
