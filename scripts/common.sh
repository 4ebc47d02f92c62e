# shellcheck shell=bash
# What the commands of ./dev share. Setting up leaves standard input and output to the command that follows.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$root/build

# need LIST...: installs what is missing of scripts/packages/LIST.txt.
need() {
  "$root/scripts/install-packages" "$@" </dev/null >&2
}

# configure FOLDER [OPTION...]: runs Meson unless the folder has these options and knows today's packages.
configure() {
  local folder=$1 stamp=$1/dev-options again=()
  shift
  if [[ -f $folder/build.ninja ]]; then
    [[ -f $stamp && ! /var/lib/dpkg/status -nt $stamp && ($# == 0 || $(<"$stamp") == "$*") ]] && return
    again=(--reconfigure)
  fi
  echo "Configuring $folder" >&2
  local log
  log=$(meson setup "${again[@]}" "$@" "$folder" "$root" </dev/null 2>&1) || {
    echo "$log" >&2
    return 1
  }
  echo "$*" >"$stamp"
}

# Every optional part is required, and warnings are errors.
configure_strictly() {
  configure "$@" -Dauto_features=enabled -Dwerror=true
}

# Builds all but the tests, silently when there is nothing to do. Commands started together take turns.
build_product() {
  mkdir -p "$build"
  {
    flock 9 || true
    configure "$build"
    [[ $(ninja -C "$build" -n product 2>&1) == *"no work to do"* ]] || ninja -C "$build" product
  } 9>"$build/dev-lock" </dev/null >&2
}

# Puts the uninstalled build on this shell's paths. The settings are kept, since Meson is slow to start.
enter_build() {
  local settings=$build/dev-env.sh
  if [[ ! $settings -nt $build/build.ninja ]]; then
    # An empty last entry in a search path would mean the current folder.
    # shellcheck disable=SC2016
    meson devenv -C "$build" --dump | sed -E 's/:\$(\w+)"$/${\1:+:$\1}"/' >"$settings.$$"
    mv "$settings.$$" "$settings"
  fi
  # shellcheck source=/dev/null
  source "$settings"
}

# project_files [FILE...]: the files given, or else all of the project's, relative to its root, one a line.
project_files() {
  if (($# > 0)); then
    realpath -e --relative-to="$root" -- "$@"
  elif [[ -e $root/.git ]]; then
    local file
    git -C "$root" -c core.quotePath=false ls-files --cached --others --exclude-standard | while read -r file; do
      if [[ -f $root/$file ]]; then echo "$file"; fi
    done
  else
    find "$root" \( -path "$root/build*" -o -name node_modules \) -prune -o -type f -printf '%P\n'
  fi
}
