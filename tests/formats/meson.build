unit_tests += [['pair-list', files('test-pair-list.c'), [formats_dep]]]
