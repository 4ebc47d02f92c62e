pairs_dep = declare_dependency(dependencies: [index_dep])
