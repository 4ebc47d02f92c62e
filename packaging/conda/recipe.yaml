# rattler-build build --recipe packaging/conda --output-dir build-conda
package:
  name: visual-index
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR", default="") }}
    content:
      # Meson adds ccache by itself only where CC is not set.
      - export CC="${CCACHE_DIR:+ccache }$CC" XDG_DATA_DIRS="$PREFIX/share"
      - printf "[binaries]\npython = '%s'\n" "$PYTHON" >python.ini
      - >-
        meson setup build-conda $MESON_ARGS --native-file python.ini
        -Dauto_features=enabled -Dgui=disabled -Dorb=disabled -Dtests=false
      - meson install -C build-conda
      # The environment is on every search path already.
      - rm "$PREFIX/bin/visual-index-env"

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - ninja
    - pkg-config
  host:
    - python
    # Among the build tools it would bring a second Python, which g-ir-scanner would then be started with.
    - meson
    - gobject-introspection
    # g-ir-scanner takes distutils from it.
    - setuptools
    - glib
    - gnutls
    - json-glib
    - libjpeg-turbo
    - libpng
    - libsqlite
    - xxhash
    - libvips
    - libraw
    - ffmpeg
    - hdf5
    # pkg-config asks for these on behalf of others.
    - expat
    - zlib
  run:
    - python
    - numpy
    - pygobject
  ignore_run_exports:
    from_package:
      - expat
      - zlib

tests:
  - python:
      imports:
        - visual_index
      pip_check: false
  - script:
      - visual-index --version

about:
  summary: Photos or video to overlapping pairs, a matched COLMAP database and a model
  license: MIT
  license_file: LICENSE
