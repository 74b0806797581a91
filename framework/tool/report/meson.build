tool_sources += files('comparison_json.c', 'escape.c', 'export_csv.c', 'export_gbench.c',
                      'export_junit.c', 'export_trackers.c', 'headline.c', 'html.c', 'markdown.c',
                      'terminal.c')
tool_sources += files('history.c', 'history_bisect.c', 'history_labels.c', 'history_levels.c',
                      'history_order.c', 'history_shifts.c', 'history_terminal.c',
                      'history_words.c')
subdir('page')
