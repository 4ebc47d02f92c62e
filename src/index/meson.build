index_dep = declare_dependency(dependencies: [vectors_dep, features_dep])
