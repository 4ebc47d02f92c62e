features_deps = [base_dep, kernels_dep]

features_dep = declare_dependency(
  link_with: static_library('features',
    'feature-set.c',
    dependencies: features_deps,
  ),
  dependencies: features_deps,
)
