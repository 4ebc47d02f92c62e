#!/bin/sh
# visual-index-env [COMMAND...]: runs a command, or a shell, with this installation on its search paths.
set -eu
bin=$(dirname "$(realpath "$0")")
lib=$(realpath -m "$bin/@LIB@")

# An empty last entry in a search path would mean the current folder.
export PATH="$bin:$PATH"
export LD_LIBRARY_PATH="$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export GI_TYPELIB_PATH="$lib/girepository-1.0${GI_TYPELIB_PATH:+:$GI_TYPELIB_PATH}"
export PKG_CONFIG_PATH="$lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"
export PYTHONPATH="$bin/@PYTHON@${PYTHONPATH:+:$PYTHONPATH}"
export XDG_DATA_DIRS="$bin/@DATA@:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}"

[ $# -gt 0 ] || set -- "${SHELL:-sh}"
exec "$@"
