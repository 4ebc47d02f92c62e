gir_scanner = find_program('g-ir-scanner', required: get_option('introspection'))
if not gir_scanner.found()
  subdir_done()
endif

gnome = import('gnome')
gir_options = {
  'nsversion': '1',
  'fatal_warnings': get_option('werror'),
  'extra_args': ['--warn-all', '--quiet'],
  'install': true,
  'install_dir_gir': datadir / 'gir-1.0',
  'install_dir_typelib': libdir / 'girepository-1.0',
}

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

visual_index_gir = gnome.generate_gir(api_library, plugin_library,
  sources: [records_headers, records_sources, api_headers, vector_headers, api_sources, plugin_headers, plugin_sources,
    files('../src/base/error.h')],
  namespace: 'VisualIndex',
  identifier_prefix: 'VisualIndex',
  symbol_prefix: 'visual_index',
  header: ['api/visual-index.h', 'plugin/tasks.h'],
  export_packages: 'visual-index-tasks-1',
  includes: ['Gio-2.0', taskgraph_gir[0]],
  dependencies: plugin_dep,
  kwargs: gir_options,
)

uninstalled_targets += [taskgraph_gir[1], visual_index_gir[1]]
uninstalled_env.prepend('GI_TYPELIB_PATH', meson.current_build_dir())

# PyGObject finds the overrides in any gi/overrides on Python's path.
python_dir = system_python.get_install_dir()
uninstalled_env.prepend('PYTHONPATH', meson.current_source_dir() / 'python')
girs = {'TaskGraph': taskgraph_gir[0], 'VisualIndex': visual_index_gir[0]}

# The first of each namespace's files names what is public.
overrides = {
  'TaskGraph': files('python/visual_index/_taskgraph.py'),
  'VisualIndex': files(
    'python/visual_index/__init__.py',
    'python/visual_index/_commands.py',
    'python/visual_index/_features.py',
    'python/visual_index/_options.py',
    'python/visual_index/_project.py',
    'python/visual_index/_reconstruction.py',
    'python/visual_index/_result.py',
    'python/visual_index/_searcher.py',
    'python/visual_index/_selection.py',
    'python/visual_index/_vectors.py',
    'python/visual_index/_verdict.py',
  ),
}
aliases = files('python/visual_index/_common.py')
install_data(overrides['TaskGraph'], overrides['VisualIndex'], aliases,
  'python/visual_index/__init__.pyi',
  'python/visual_index/_arrays.py',
  'python/visual_index/_display.py',
  'python/visual_index/_images.py',
  'python/visual_index/_installation.py',
  'python/visual_index/_typelibs.py',
  'python/visual_index/py.typed',
  install_dir: python_dir / 'visual_index',
)

foreach namespace, gir : girs
  install_data('python/gi/overrides' / namespace + '.py', install_dir: python_dir / 'gi/overrides')
  uninstalled_targets += custom_target(namespace + '.pyi',
    input: ['make_stubs.py', gir, overrides[namespace], aliases],
    output: namespace + '.pyi',
    command: [system_python, '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: python_dir / 'gi-stubs/repository',
  )
endforeach

install_data('examples/learned_descriptor.py', 'examples/pairs.js', 'examples/pairs.py',
  install_dir: datadir / 'visual-index/examples',
)

if is_wheel
  subdir_done()
endif

from_bin = {'LIB': bin_to_lib}
foreach name, folder : {'DATA': datadir, 'PYTHON': python_dir}
  from_bin += {name: run_command(relative_path, prefix / folder, prefix / bindir, check: true).stdout()}
endforeach
configure_file(
  input: 'visual-index-env.sh',
  output: 'visual-index-env',
  configuration: from_bin,
  install_dir: bindir,
  install_mode: 'rwxr-xr-x',
)

gi_docgen = find_program('gi-docgen', required: get_option('install_reference'))
if gi_docgen.found()
  references = []
  foreach namespace, gir : girs
    references += custom_target(namespace + '-reference',
      input: gir,
      output: namespace + '-1',
      command: [gi_docgen, 'generate', '--quiet', '--fatal-warnings', '--no-namespace-dir',
        '--config', files(namespace + '.toml'), '--add-include-path', meson.current_build_dir(),
        '--output-dir', '@OUTPUT@', '@INPUT@'],
      install: get_option('install_reference'),
      install_dir: get_option('datadir') / 'doc',
    )
  endforeach
  alias_target('reference', references)
endif
