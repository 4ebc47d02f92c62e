# It links only the host framework, as another program would.
program_tests += [['stage-tasks', files('test-stage-tasks.c'), [taskgraph_dep, scene_dep]]]
unit_tests += [['disturbed', files('test-disturbed.c'), [plugin_dep, probe_dep, scene_dep]]]
unit_tests += [['update-task', files('test-update-task.c'), [plugin_dep, binary_sets_dep]]]
thread_tests += ['disturbed']
