program_tests += [['command-line', files('test-command-line.c'), [scene_dep]]]
program_tests += [
  ['hard-files', files('listing.c', 'test-hard-files.c'), [photo_files_dep, dependency('json-glib-1.0')]],
  ['hard-scenes', files('listing.c', 'test-hard-scenes.c'), [photo_files_dep, dependency('json-glib-1.0')]],
]
python_tests += [
  ['faiss-files', files('test_faiss_files.py')],
  ['global-vectors', files('test_global_vectors.py')],
  ['limits', files('test_limits.py')],
  ['slurm', files('test_slurm.py')],
  ['vectors', files('test_vectors.py')],
]
if has_orb
  program_tests += [['orb-command', files('test-orb-command.c'), [scene_dep, binary_sets_dep]]]
endif
program_tests += [['jobs', files('test-jobs.c'), [probe_dep, scene_dep]]]
program_tests += [['cache', files('test-cache.c'), [projects_dep]]]
