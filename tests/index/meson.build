unit_tests += [['orb-lsh', files('test-orb-lsh.c'), [index_dep, binary_sets_dep]]]
thread_tests += ['orb-lsh']
