foreach name : ['codebooks', 'exact-search', 'vector-index']
  unit_tests += [[name, files('test-' + name + '.c'), [vectors_dep]]]
endforeach
thread_tests += ['vector-index']
