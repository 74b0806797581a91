library_sources += files('units.c')
tool_sources += files('escape.c', 'headline.c', 'markdown.c')
