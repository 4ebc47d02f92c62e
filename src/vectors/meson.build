vectors_dep = declare_dependency(dependencies: [base_dep, kernels_dep])
