# Each NAME.c is a libFuzzer target, and corpus/NAME/ holds its seeds and past findings.
# An ordinary build runs each target once over its corpus, as a test. To fuzz:
#   CC=clang meson setup build-fuzz -Dfuzz=true -Db_sanitize=address,undefined -Db_lundef=false
#   ninja -C build-fuzz tests/fuzz/fuzz_NAME && mkdir -p build-fuzz/found
#   build-fuzz/tests/fuzz/fuzz_NAME -max_total_time=60 build-fuzz/found tests/fuzz/corpus/NAME
fuzz_targets = [
  'flags',
  'protocol',
  'rules',
  'document',
  'events',
  'merge',
]

foreach name : fuzz_targets
  corpus = meson.current_source_dir() / 'corpus' / name
  if get_option('fuzz')
    executable('fuzz_' + name, name + '.c', dependencies: internal_dep,
               link_args: '-fsanitize=fuzzer')
  else
    program = executable('fuzz_' + name, name + '.c', 'replay.c', dependencies: internal_dep)
    test('fuzz/' + name, program, args: corpus, suite: 'fuzz')
  endif
endforeach
