unit_tests += [
  ['store', files('test-store.c'), [numbered_input_dep]],
  ['ingest', files('test-ingest.c'), [numbered_input_dep]],
]
thread_tests += ['ingest']
