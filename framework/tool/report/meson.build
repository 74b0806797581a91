tool_sources += files('comparison_json.c', 'escape.c', 'export_csv.c', 'export_gbench.c',
                      'export_junit.c', 'export_trackers.c', 'headline.c', 'history.c', 'history_shifts.c', 'html.c',
                      'markdown.c', 'terminal.c', 'trend.c')
subdir('page')
