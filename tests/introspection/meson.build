if gir_scanner.found()
  python_tests += [
    ['bindings-gjs', files('test_gjs.py')],
    ['bindings-hosts', files('test_hosts.py')],
    ['bindings-keypoints', files('test_keypoints.py')],
    ['bindings-learned-descriptor', files('test_learned_descriptor.py')],
    ['bindings-manual', files('test_manual.py')],
    ['bindings-patches', files('test_patches.py')],
    ['bindings-python', files('test_python.py')],
    ['bindings-wrong-arguments', files('test_wrong_arguments.py')],
  ]
endif
