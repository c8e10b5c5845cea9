# shellcheck shell=bash
# What the run scripts share: installing what is missing, and building. All that it prints goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
conda_packages=(cxx-compiler cmake ninja xtensor xtensor-blas openblas fast_float nlohmann_json libutf8proc)

uses_apt() { [[ -z ${CONDA_PREFIX:-} ]] && command -v apt-get dpkg-query >/dev/null; }

# apt_install PACKAGE...: installs those that are missing.
apt_install() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with apt: ${missing[*]}"
    local in_turn=(flock "$root/.scripts/setup.sh") # Two of these scripts may run at once.
    "${in_turn[@]}" "${as_root[@]}" apt-get update -qq
    "${in_turn[@]}" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# need [DEBIAN_NAME:CONDA_NAME]...: the library's own dependencies, and these.
need() {
    local pair packages=(libopenblas-dev libxtensor-dev libxtensor-blas-dev libfast-float-dev
        nlohmann-json3-dev libutf8proc-dev libprotozero-dev)
    command -v "${CXX:-c++}" >/dev/null || packages+=(g++)
    command -v cmake >/dev/null || packages+=(cmake)
    command -v ninja >/dev/null || packages+=(ninja-build)
    for pair in "$@"; do
        packages+=("${pair%:*}")
        conda_packages+=("${pair#*:}")
    done
    if uses_apt; then apt_install "${packages[@]}"; fi
}

# configure PRESET [CMAKE_ARGUMENT]...
configure() {
    cmake -S "$root" --log-level=WARNING --preset "$@" >/dev/null && return
    uses_apt || echo "To install all that this needs: conda install -c conda-forge ${conda_packages[*]}"
    return 1
} >&2

# build PRESET [TARGET]...
build() {
    local preset=$1
    shift
    cmake --build "$root/build/$preset" --parallel "$jobs" --target "${@:-all}"
} >&2 </dev/null
