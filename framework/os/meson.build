library_sources += files('child.c', 'design.c', 'features.c', 'files.c', 'git.c', 'input.c',
                         'interrupt.c', 'luck.c', 'notice.c', 'output.c', 'pages.c', 'probe.c',
                         'process.c', 'quota.c', 'self.c', 'start.c', 'tasks.c', 'waits.c')
if host_machine.system() == 'linux'
  library_sources += files('code_linux.c', 'cpus_linux.c', 'sampler_linux.c', 'sampler_perf.c',
                           'sampler_timer.c')
else
  library_sources += files('code_other.c', 'cpus_other.c', 'sampler_other.c')
endif
if host_machine.system() == 'darwin'
  library_sources += files('facts_macos.c')
else
  library_sources += files('facts_linux.c')
endif
