library_sources += files('account.c', 'child.c', 'design.c', 'features.c', 'files.c', 'git.c',
                         'input.c', 'interrupt.c', 'output.c', 'probe.c', 'process.c', 'quota.c',
                         'self.c', 'start.c')
library_sources += files(host_machine.system() == 'linux' ? 'cpus_linux.c' : 'cpus_other.c',
                         host_machine.system() == 'linux' ? 'code_linux.c' : 'code_other.c',
                         host_machine.system() == 'darwin' ? 'facts_macos.c' : 'facts_linux.c')
if host_machine.system() == 'linux'
  library_sources += files('sampler_linux.c', 'sampler_perf.c', 'sampler_timer.c')
else
  library_sources += files('sampler_other.c')
endif
