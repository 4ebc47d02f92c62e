unit_tests += [['orb-lsh', files('test-orb-lsh.c'), [index_dep, binary_sets_dep]]]
thread_tests += ['orb-lsh']
if has_orb
  program_tests += [['orb-photos', files('test-orb-photos.c'), [index_dep, scene_dep, binary_sets_dep]]]
endif
unit_tests += [['update', files('test-update.c'), [index_dep, numbered_input_dep]]]
unit_tests += [['sift-ivfpq', files('test-sift-ivfpq.c'), [index_dep, scene_sets_dep]]]
thread_tests += ['sift-ivfpq']
