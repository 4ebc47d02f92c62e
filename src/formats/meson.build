formats_deps = [pairs_dep, store_dep, features_dep, dependency('json-glib-1.0'), dependency('sqlite3')]

formats_sources = files(
  'colmap-pairs.c',
  'folder.c',
  'hloc.c',
  'json.c',
  'lardon3d-features.c',
  'lardon3d.c',
  'meshroom.c',
  'openmvg.c',
  'pair-list.c',
  'ranked.c',
  'text-writer.c',
)

formats_dep = declare_dependency(
  link_with: static_library('formats', formats_sources, dependencies: formats_deps),
  dependencies: formats_deps,
)
