unit_tests += [['codebooks', files('test-codebooks.c'), [vectors_dep]]]
