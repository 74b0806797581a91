tool_sources += files('commit_run.c', 'commits.c', 'effect.c', 'journal.c', 'pick.c', 'search.c',
                      'suspects.c', 'trial.c')
