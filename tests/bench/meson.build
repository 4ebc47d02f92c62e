# Helpers that benchmarks build when they need them.
executable('decode-only', 'decode-only.c', dependencies: [base_dep, jpeg_dep], build_by_default: false)
executable('orb-driver', 'orb-driver.c',
  include_directories: tests_include,
  dependencies: [api_internal_dep, binary_sets_dep],
  build_by_default: false,
)
executable('vector-driver', 'vector-driver.c', dependencies: api_dep, build_by_default: false)
executable('interface-driver', 'interface-driver.c', dependencies: api_dep, build_by_default: false)
executable('planner-driver', 'planner-driver.c', dependencies: api_internal_dep, build_by_default: false)
executable('query-driver', 'query-driver.c', dependencies: api_dep, build_by_default: false)
executable('verdict-driver', 'verdict-driver.c',
  dependencies: [api_internal_dep, made_survey_dep],
  build_by_default: false,
)
if has_gui
  executable('window-driver', 'window-driver.c', dependencies: gui_dep, build_by_default: false)
  executable('made-up-project', 'made-up-project.c', dependencies: [api_dep, math_dep], build_by_default: false)
endif
executable('index-driver', 'index-driver.c',
  c_args: '-O3',
  include_directories: tests_include,
  dependencies: [api_internal_dep, scene_sets_dep],
  build_by_default: false,
)
