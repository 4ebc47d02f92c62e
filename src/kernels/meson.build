# Compiled once for each instruction set below. They use libc only, so that a cross compiler can test them.
kernel_sources = files(
  'agreement.c',
  'code-scan.c',
  'floats.c',
  'frames.c',
  'guided.c',
  'patches.c',
  'residuals.c',
  'scale-space.c',
)
# These are compiled for AVX-VNNI too. Their headers say DECLARE_DOT_PRODUCT_KERNELS.
dot_product_sources = files(
  'decoding.c',
  'lower-bound.c',
  'matching.c',
  'panel.c',
)

kernel_levels = {'scalar': []}
if host_machine.cpu_family() == 'x86_64'
  avx2_flags = ['-mavx2', '-mfma', '-mbmi2', '-mpopcnt']
  kernel_levels += {
    'avx2': avx2_flags,
    'avxvnni': avx2_flags + ['-mavxvnni', '-DKERNEL_AVX2'],
    'avx512': avx2_flags + [
      '-mavx512bw', '-mavx512vl', '-mavx512dq', '-mavx512vnni', '-mavx512vbmi', '-mavx512vpopcntdq',
      '-mprefer-vector-width=512',
    ],
  }
elif host_machine.cpu_family() == 'aarch64'
  kernel_levels += {'neon': ['-march=armv8.2-a+dotprod']}
endif

kernel_libraries = []
foreach level, flags : kernel_levels
  # Checks for undefined behaviour take vectors apart, which makes every sanitized test several times slower.
  # The scalar level keeps them for the same source, and all levels keep the checks of addresses.
  if level != 'scalar' and get_option('b_sanitize').contains('undefined')
    flags += ['-fno-sanitize=undefined', '-fno-sanitize-address-use-after-scope']
  endif
  kernel_libraries += static_library('kernels-' + level,
    level == 'avxvnni' ? [] : kernel_sources, dot_product_sources, 'dispatch.h',
    c_args: flags + ['-O3', '-DKERNEL_LEVEL=' + level, '-DKERNEL_' + level.to_upper()],
    include_directories: src_include,
  )
endforeach

kernels_dep = declare_dependency(
  link_with: static_library('kernels', 'dispatch.c', link_whole: kernel_libraries, include_directories: src_include),
  include_directories: src_include,
  dependencies: math_dep,
)
