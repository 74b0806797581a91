# Turns the page's sources into C strings. Meson does it alone, so a cross build needs no tool, and
# it does it again whenever one of them changes.
page_fs = import('fs')
page_script = ''
foreach name : ['text', 'widgets', 'charts', 'fits', 'sweeps', 'variants', 'functions', 'latency',
                'run', 'comparison', 'history', 'main']
  page_script += page_fs.read(name + '.js')
endforeach
page_style = page_fs.read('page.css') + page_fs.read('functions.css')
page_halves = page_fs.read('page.html').replace('/* STYLE */', page_style)
page_halves = page_halves.replace('/* SCRIPT */', page_script).split('{"DATA": 0}')

# A string for each line keeps under C's limit on their length. The "?" would form trigraphs.
page_strings = []
foreach half : page_halves
  escaped = half.replace('\\', '\\\\').replace('"', '\\"').replace('?', '\\?')
  page_strings += escaped.replace('\n', '\\n",\n    "')
endforeach
tool_sources += configure_file(input: 'page.c.in', output: 'page.c',
                               configuration: {'OPENING': page_strings[0],
                                               'CLOSING': page_strings[1]})
