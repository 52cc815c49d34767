#!/bin/sh
# Makes this checkout ready to `run` or to `test`: system packages, then the virtual environment.
# When nothing is missing it prints nothing and changes nothing.
set -eu
cd "$(dirname "$0")/.."

purpose=${1:?Usage: tools/setup.sh run|test}
venv=${VENV:-.venv}
# The loader, lavapipe and the shader compiler, then the X and Wayland libraries that glfw loads to open a window.
packages="libvulkan1 mesa-vulkan-drivers glslang-tools"
packages="$packages libx11-6 libx11-xcb1 libxcursor1 libxi6 libxinerama1 libxrandr2"
packages="$packages libwayland-client0 libwayland-cursor0 libwayland-egl1 libxkbcommon0"
extras=all
if [ "$purpose" = test ]; then
    packages="$packages vulkan-validationlayers xvfb xauth xdotool weston spirv-cross git"
    # SwiftShader, a second driver, comes with Chromium. Ubuntu has that only as a snap.
    if grep -qsx ID=debian /etc/os-release; then
        packages="$packages chromium-common"
    fi
    extras=all,dev
fi

fail() {
    echo "Error: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null 2>&1
}

# Installs those of these Debian packages that are missing. On other systems `vkcity doctor` gives advice.
install_missing() {
    has apt-get && has dpkg-query || return 0
    missing=
    for package; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    sudo=
    if [ "$(id -u)" -ne 0 ]; then
        has sudo || fail "system packages are missing. As root, run: apt-get install$missing"
        sudo=sudo
    fi
    echo "Installing these system packages with ${sudo:+sudo }apt-get:$missing"
    # One unreachable third-party source fails the update, and need not stop the install.
    $sudo apt-get update -qq || true
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing ||
        fail "apt-get could not install:$missing"
}

find_python() {
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && return 0
    done
    return 1
}

make_venv() {
    has python3 || install_missing python3
    find_python || install_missing python3.11 # Ubuntu 22.04's python3 is 3.10.
    find_python || fail "vkcity needs Python 3.11 or later. Name one with: make PYTHON=/path/to/python"
    # Debian and Ubuntu ship the part of venv that installs pip as a package of its own.
    "$python" -c 'import ensurepip' 2>/dev/null ||
        install_missing "$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
    echo "Making a virtual environment in $venv"
    "$python" -m venv "$venv"
    rm -f "$venv"/installed-*
}

install_missing $packages
[ -x "$venv/bin/python" ] && [ -f "$venv/bin/pip" ] || make_venv
# The stamp is a copy of the pyproject.toml that was installed, so a change to it installs again.
if ! cmp -s pyproject.toml "$venv/installed-$purpose"; then
    echo "Installing vkcity[$extras] into $venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable ".[$extras]"
    cp pyproject.toml "$venv/installed-$purpose"
    cp pyproject.toml "$venv/installed-run"
fi
