program_tests += [['command-line', files('test-command-line.c'), [scene_dep]]]
program_tests += [
  ['hard-files', files('listing.c', 'test-hard-files.c'), [photo_files_dep, dependency('json-glib-1.0')]],
  ['hard-scenes', files('listing.c', 'test-hard-scenes.c'), [photo_files_dep, dependency('json-glib-1.0')]],
]
