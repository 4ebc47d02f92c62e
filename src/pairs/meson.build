pairs_deps = [index_dep]

pairs_dep = declare_dependency(
  link_with: static_library('pairs',
    'checking.c',
    'gathering.c',
    'lookup.c',
    'stored-candidates.c',
    'stored-checks.c',
    dependencies: pairs_deps,
  ),
  dependencies: pairs_deps,
)
