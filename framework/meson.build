# From the bottom up: a folder includes only from those before it. docs/architecture.md has the map.
# packaging/cmake/sources.cmake reads this list, and the folders' own, so keep their form.
foreach folder : ['base', 'os', 'stats', 'results', 'protocol', 'registry', 'worker', 'runner',
                  'profile', 'counters', 'regions', 'main', 'gbench',
                  'tool/compare', 'tool/profile', 'tool/read', 'tool/sides', 'tool/history',
                  'tool/harness', 'tool/report',
                  'tool/commands']
  subdir(folder)
endforeach
