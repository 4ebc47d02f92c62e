# In a folder of its own, since a host loads every library that it finds beside a plugin.
plugin_module = shared_module('visual-index-plugin', 'module.c',
  dependencies: plugin_dep,
  install: true,
  install_dir: taskgraph_plugin_dir,
  install_rpath: '$ORIGIN/../..',
)
uninstalled_targets += [plugin_module]
uninstalled_env.prepend('TASK_GRAPH_PLUGIN_PATH', meson.current_build_dir())
