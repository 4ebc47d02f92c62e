# What it takes to build Visual Index with pip, and to run it:
#   conda env create -f packaging/environment.yml
#   conda activate visual-index
#   pip install .
name: visual-index
channels:
  - conda-forge
dependencies:
  - python >=3.12
  - numpy
  - pygobject
  # The build.
  - pip
  - meson-python
  - ninja
  - pkg-config
  - c-compiler
  - cxx-compiler
  - gobject-introspection
  - setuptools
  # The libraries. pkg-config asks for expat and zlib on behalf of others.
  - glib
  - gnutls
  - json-glib
  - libjpeg-turbo
  - libpng
  - libsqlite
  - xxhash
  - expat
  - zlib
  # Each of these may be left out: other formats than JPEG, camera RAW, video, and hloc's files.
  - libvips
  - libraw
  - ffmpeg
  - hdf5
