# Each folder appends [name, sources, dependencies] to unit_tests.
unit_tests = []
tests_include = include_directories('.')

subdir('base')

foreach unit : unit_tests
  test(unit[0],
    executable('test-' + unit[0], unit[1], dependencies: unit[2], include_directories: tests_include),
    protocol: 'tap',
    timeout: 300,
  )
endforeach
