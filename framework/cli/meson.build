library_sources += files('flags.c', 'status.c')
library_sources += files('bench.c', 'progress.c', 'run_flags.c', 'saving.c')

main_source = files('main.c')
program_source = files('tare.c')
tool_sources += files('diff.c', 'diff_sides.c')
tool_sources += files('converting.c', 'export.c', 'merge.c', 'report.c')
tool_sources += files('doctor.c', 'doctor_noise.c')
tool_sources += files('compare.c', 'comparing.c')
