index_deps = [vectors_dep, features_dep, store_dep]

index_dep = declare_dependency(
  link_with: static_library('index',
    'compaction.c',
    'global-exact.c',
    'index-state.c',
    'methods.c',
    'orb-lsh-base.c',
    'orb-lsh-merge.c',
    'orb-lsh-plain.c',
    'orb-lsh-search.c',
    'orb-lsh-segment.c',
    'orb-lsh.c',
    'snapshot.c',
    'training.c',
    'update.c',
    dependencies: index_deps,
  ),
  dependencies: index_deps,
)
