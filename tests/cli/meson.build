program_tests += [['command-line', files('test-command-line.c'), [scene_dep]]]
