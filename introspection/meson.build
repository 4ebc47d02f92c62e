gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
if not gir_scanner.found()
  subdir_done()
endif

gnome = import('gnome')
gir_options = {'nsversion': '1', 'fatal_warnings': true, 'extra_args': ['--warn-all', '--quiet'], 'install': true}

taskgraph_gir = gnome.generate_gir(taskgraph_lib,
  sources: [taskgraph_headers, taskgraph_sources, taskgraph_enums],
  namespace: 'TaskGraph',
  identifier_prefix: 'TaskGraph',
  symbol_prefix: 'task_graph',
  header: 'taskgraph/taskgraph.h',
  export_packages: 'taskgraph-1',
  includes: 'Gio-2.0',
  dependencies: taskgraph_dep,
  kwargs: gir_options,
)

uninstalled_targets += [taskgraph_gir[1]]
uninstalled_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())
