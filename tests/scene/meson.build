program_tests += [['scene', files('test-scene.c'), [scene_dep]]]
