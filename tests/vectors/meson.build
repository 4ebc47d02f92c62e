foreach name : ['codebooks', 'exact-search', 'product-quantizer', 'vector-index']
  unit_tests += [[name, files('test-' + name + '.c'), [vectors_dep]]]
endforeach
thread_tests += ['vector-index']
