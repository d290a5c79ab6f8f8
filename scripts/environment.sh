# Source this from bash. It installs the packages of environment.yml in .env/, once, and puts them on the PATH.
TUFA_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TUFA_ENV=${TUFA_ENV:-$TUFA_ROOT/.env}

# Runs a command of the package manager on the folder $1.
tufa_conda() {
  local installer
  installer=$(type -P micromamba || type -P mamba || type -P conda) || {
    echo "tufa installs its tools with micromamba, mamba or conda, and none of them is on the PATH." >&2
    echo "Install one, or build with your own packages as docs/development.md describes." >&2
    return 1
  }
  "$installer" "$2" --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:3}"
}

# Makes the folder $1 anew, with the packages of the file $2.
tufa_create_environment() {
  local packages
  mapfile -t packages < <(sed -n 's/^  - \([^ ]*=[0-9.]*\).*/\1/p' "$2")
  if [ -d "$1/conda-meta" ]; then rm -rf "$1"; fi
  tufa_conda "$1" create "${packages[@]}"
}

# The same, unless it is made already.
tufa_ensure_environment() {
  cmp -s "$2" "$1/installed.yml" || { tufa_create_environment "$1" "$2" && cp "$2" "$1/installed.yml"; }
}

# conda leaves a package's licence in its cache. What tufa links in must carry that.
tufa_gather_notices() {
  local package record
  mkdir -p "$TUFA_ENV/share/notices"
  for package in antlr-cpp-runtime fmt nlohmann_json cli11 editline nanobind libduckdb; do
    record=$(echo "$TUFA_ENV/conda-meta/$package"-[0-9]*.json)
    find "$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")/info/licenses" -type f -exec cat {} + >"$TUFA_ENV/share/notices/$package.txt" || return
  done
}

# The plan page holds this library, which lays its graph out.
tufa_fetch_dagre() (
  cd "$TUFA_ENV/share" && PATH=$TUFA_ENV/bin:$PATH npm pack --silent @dagrejs/dagre@3.1.5 >/dev/null &&
    tar -xzf dagrejs-dagre-3.1.5.tgz --strip-components=2 package/dist/dagre.min.js{,.LEGAL.txt} &&
    cp dagre.min.js.LEGAL.txt notices/dagre.txt && rm dagrejs-dagre-3.1.5.tgz
)

tufa_install_environment() {
  echo "Installing the build tools in $TUFA_ENV" >&2
  tufa_create_environment "$TUFA_ENV" "$TUFA_ROOT/environment.yml" || return
  # antlr-cpp-runtime overwrites GoogleTest's headers with older ones.
  tufa_conda "$TUFA_ENV" install --force-reinstall --no-deps "$(grep -o 'gtest=[0-9.]*' "$TUFA_ROOT/environment.yml")" || return
  # conda-forge's DuckDB has no header. DuckDB's own npm package has one, and the C API is stable.
  (cd "$TUFA_ENV/include" && PATH=$TUFA_ENV/bin:$PATH npm pack --silent duckdb@1.4.4 >/dev/null &&
    tar -xzf duckdb-1.4.4.tgz --strip-components=5 package/src/duckdb/src/include/duckdb{,_extension}.h && rm duckdb-1.4.4.tgz) || return
  tufa_gather_notices || return
  tufa_fetch_dagre || return
  cp "$TUFA_ROOT/environment.yml" "$TUFA_ENV/installed.yml"
}

cmp -s "$TUFA_ROOT/environment.yml" "$TUFA_ENV/installed.yml" || tufa_install_environment || return
export PATH=$TUFA_ENV/bin:$PATH
export JAVA_HOME=$TUFA_ENV/lib/jvm
export CC=$TUFA_ENV/bin/gcc
export CXX=$TUFA_ENV/bin/g++
export CMAKE_PREFIX_PATH=$TUFA_ENV
export CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_BASEDIR=$TUFA_ROOT
# pip is to build with these tools, and fetch no others. To pip, false here means no isolation.
export PIP_NO_BUILD_ISOLATION=false
