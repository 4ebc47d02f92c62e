program_tests += [['decode', files('test-decode.c'), [photo_files_dep]]]
program_tests += [['decode-limits', files('test-decode-limits.c'), [photo_files_dep]]]
unit_tests += [['exif', files('test-exif.c'), [photo_files_dep]]]
unit_tests += [['sift', files('test-sift.c'), [scene_sets_dep]]]
