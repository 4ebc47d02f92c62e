fuzz_dep = declare_dependency(
  sources: files(
    'database.c',
    'features.c',
    'fuzz.c',
    'inputs.c',
    'lists.c',
    'methods.c',
  ),
  link_args: '-Wl,--wrap=checksum_of',
  dependencies: [binary_sets_dep, formats_dep, index_dep, scene_dep],
)

unit_tests += [['fuzz', files('test-fuzz.c'), [fuzz_dep]]]

# tests/bench/fuzz.py builds this one, with clang.
if cc.get_id() == 'clang'
  executable('fuzzer', 'libfuzzer.c',
    link_args: '-fsanitize=fuzzer',
    dependencies: [fuzz_dep, support_dep],
    build_by_default: false,
  )
endif
