jpeg_dep = dependency('libjpeg')
image_deps = [base_dep, kernels_dep, jpeg_dep, dependency('libpng'), dependency('gmodule-no-export-2.0'), dependency('dl')]

# Where module.c finds the modules, before and after installation.
module_loader = static_library('module-loader', 'module.c',
  c_args: [
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    '-DBUILT_MODULES="@0@"'.format(meson.project_build_root() / 'src/modules'),
    '-DINSTALLED_MODULES="@0@"'.format(prefix / libdir / modules_subdir),
    '-DMODULES_SUBFOLDER="@0@"'.format(modules_subdir),
  ],
  dependencies: image_deps,
)

image_dep = declare_dependency(
  link_with: static_library('image',
    'block-means.c',
    'camera.c',
    'decode-aside.c',
    'decode-memory.c',
    'decode.c',
    'encode.c',
    'enhance.c',
    'exif.c',
    'jpeg.c',
    'orientation.c',
    'photo-file.c',
    'photo-format.c',
    'pixel-array.c',
    'quality.c',
    'raster.c',
    'remap.c',
    'resize.c',
    'tilt.c',
    'tones.c',
    'video-picture.c',
    c_args: '-O3',
    link_whole: module_loader,
    dependencies: image_deps,
  ),
  dependencies: image_deps,
)
