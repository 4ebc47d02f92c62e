unit_tests += [['planner', files('test-planner.c'), [pairs_dep]]]
unit_tests += [['verify', files('test-verify.c'), [pairs_dep, scene_sets_dep]]]
thread_tests += ['verify']
unit_tests += [['layout', files('test-layout.c'), [pairs_dep]]]
