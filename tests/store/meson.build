unit_tests += [
  ['store', files('test-store.c'), [numbered_input_dep]],
  ['ingest', files('test-ingest.c'), [numbered_input_dep]],
  ['kept-projects', files('test-kept-projects.c'), [projects_dep]],
  ['faults', files('test-faults.c'), [projects_dep]],
]
thread_tests += ['ingest']
python_tests += [['crashes', files('test_crashes.py')]]
