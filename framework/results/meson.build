library_sources += files('comparison.c', 'context.c', 'results.c')
library_sources += files('derive.c')
library_sources += files('decimal.c', 'emit.c', 'write.c', 'write_comparison.c', 'write_results.c')
tool_sources += files('fields.c', 'gbench.c', 'read.c', 'read_comparison.c', 'read_gbench.c',
                      'read_results.c', 'scan.c')
tool_sources += files('merge.c')
library_sources += files('machine.c',
                         host_machine.system() == 'darwin' ? 'machine_macos.c' : 'machine_linux.c')
