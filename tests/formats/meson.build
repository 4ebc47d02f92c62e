unit_tests += [['pair-list', files('test-pair-list.c'), [formats_dep]]]
unit_tests += [['lardon3d', files('test-lardon3d.c'), [formats_dep, binary_sets_dep]]]
unit_tests += [['folder', files('test-folder.c'), [formats_dep]]]
