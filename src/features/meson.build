features_deps = [image_dep, vectors_dep]

features_dep = declare_dependency(
  link_with: static_library('features',
    'blobs.c',
    'feature-set.c',
    'fine-sift.c',
    'foreign.c',
    'keypoint-patches.c',
    'orb.c',
    'pca-reduction.c',
    'pyramid.c',
    'sift.c',
    'tilted-views.c',
    c_args: '-O3',
    dependencies: features_deps,
  ),
  dependencies: features_deps,
)
