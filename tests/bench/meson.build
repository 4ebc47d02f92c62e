# Helpers that benchmarks build when they need them.
executable('decode-only', 'decode-only.c', dependencies: [base_dep, jpeg_dep], build_by_default: false)
