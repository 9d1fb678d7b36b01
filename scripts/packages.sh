# Sourced by the other scripts: installs the system packages that are missing.

BUILD_PACKAGES=(gcc g++ libc6-dev)
GRAPHICS_PACKAGES=(libvulkan1 mesa-vulkan-drivers libfontconfig1)
X11_PACKAGES=(libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0)

# Debian 13 and Ubuntu 24.04 renamed libasound2.
alsa_package() {
    if is_installed libasound2t64 || [ -n "$(apt-cache search --names-only '^libasound2t64$' 2>/dev/null)" ]; then
        echo libasound2t64
    else
        echo libasound2
    fi
}

is_installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_packages [EXTRA...]: what Khora builds and runs with, and any extra Debian packages.
need_packages() {
    if ! command -v cargo >/dev/null; then
        echo "Khora is built with Rust 1.95 or newer: install it from https://rustup.rs" >&2
        return 1
    fi
    [ "$(uname -s)" = Linux ] || return 0

    local wanted=("${BUILD_PACKAGES[@]}" "${GRAPHICS_PACKAGES[@]}" "${X11_PACKAGES[@]}" "$@")
    if ! command -v apt-get >/dev/null; then
        echo "Khora needs your system's equivalents of these Debian packages: ${wanted[*]} libasound2" >&2
        return 0
    fi

    local package missing=()
    for package in "${wanted[@]}"; do
        is_installed "$package" || missing+=("$package")
    done
    if [ ${#missing[@]} = 0 ] && is_installed "$(alsa_package)"; then
        return 0
    fi

    as_root apt-get update -qq >&2 || echo "Could not refresh the package lists; trying with the old ones." >&2
    is_installed "$(alsa_package)" || missing+=("$(alsa_package)")
    echo "Installing: ${missing[*]}" >&2
    if ! as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
        return 1
    fi
}
