library_sources += files('units.c')
tool_sources += files('escape.c', 'headline.c', 'markdown.c')
tool_sources += files('export_csv.c', 'export_gbench.c', 'export_junit.c', 'export_trackers.c',
                      'history.c', 'html.c')
subdir('page')
library_sources += files('table.c', 'terminal_results.c')
tool_sources += files('terminal_comparison.c')
