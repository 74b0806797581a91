# Each file is a pytest module that uses the built programs as a user would.
e2e_tests = [
  'running',
  'faults',
  'flags',
  'paired',
  'stored',
  'whole_cost',
  'workers',
  'evidence',
  'explain',
  'same_code',
  'profile',
  'means',
  'sides',
  'start',
  'compat',
  'reading',
  'import',
  'export',
  'merge',
  'report',
  'history',
  'page_run',
  'page_comparison',
  'page_history',
  'page_access',
  'growth',
  'instruments',
  'own_instrument',
  'opencl',
  'cuda',
  'cuda_gpu',
  'nvcc',
  'allocators',
  'live_memory',
  'latency',
  'regions',
  'ci',
  'comment',
  'dev',
  'diff',
  'diff_cache',
  'diff_ccache',
  'diff_cmake',
  'diff_data',
  'diff_gbench',
  'diff_suite',
  'saved',
  'commands',
  'diff_commands',
  'exports',
  'layouts',
  'manual',
  'packaging',
  'bisect',
  'run_commits',
  'datasets',
  'variants',
  'inputs',
  'threads',
  'warnings',
  'labels',
  'headers',
  'cxx',
  'gbench',
  'examples',
  'architecture',
]

# These also run under ThreadSanitizer.
threaded = ['regions', 'threads']

# These spend their time in browsers, compilers and linkers, which no sanitizer sees.
unsanitized = ['bisect', 'ci', 'comment', 'cuda_gpu', 'dev', 'diff', 'diff_cache', 'diff_ccache',
               'diff_cmake', 'diff_commands', 'diff_gbench', 'headers', 'layouts', 'manual', 'nvcc',
               'packaging', 'page_access', 'page_comparison', 'page_history', 'page_run',
               'run_commits']

# `./dev test` leaves these to `./dev test-all`.
slow = unsanitized + ['commands', 'explain', 'growth', 'whole_cost']

python = find_program('../../.ci/python')
e2e_env = {
  'TARE_BUILD': meson.project_build_root(),
  'TARE_SANITIZE': get_option('b_sanitize'),
  'PYTHONDONTWRITEBYTECODE': '1',
}
foreach name : e2e_tests
  suite = name in threaded ? ['e2e', 'threads'] : ['e2e']
  suite += name in slow ? ['slow'] : []
  suite += name in unsanitized ? ['unsanitized'] : []
  test(name, python, args: files('run.py', 'test_' + name + '.py'), env: e2e_env,
       depends: [tare_program, suites, libraries.get_shared_lib(), main_library, man_page,
                 gbench_library, gbench_main_library, get_variable('kernels', [])],
       suite: suite, protocol: 'tap', timeout: 600)
endforeach
