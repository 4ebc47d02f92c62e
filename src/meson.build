# A folder includes only from those above it.
subdir('base')
subdir('kernels')
subdir('vectors')
subdir('features')
subdir('store')
subdir('index')
subdir('pairs')
subdir('formats')
