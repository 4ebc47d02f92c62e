program_tests += [['project', files('test-project.c'), [api_dep, scene_dep]]]
unit_tests += [['given-features', files('test-given-features.c'), [api_dep, numbered_input_dep]]]
