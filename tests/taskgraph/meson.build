probe_deps = [taskgraph_dep, base_dep]

unit_tests += [
  ['scheduler', files('test-scheduler.c', 'probe-task.c'), probe_deps],
]
thread_tests += ['scheduler']
