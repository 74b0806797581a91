library_sources += files('error.c', 'index.c', 'input.c', 'interrupt.c', 'memory.c', 'number.c',
                         'output.c', 'text.c', 'unicode.c')
library_sources += files(host_machine.system() == 'linux' ? 'cpus_linux.c' : 'cpus_other.c')
