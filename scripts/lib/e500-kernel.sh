# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Kernels for the e500 boards. Debian has no PowerPC kernel for these cores, so
# they are built from its source packages.

# shellcheck source=scripts/lib/debian.sh
source "$(dirname "${BASH_SOURCE[0]}")/debian.sh"

cross=powerpc-linux-gnu
e500_cache=$cache/e500
mtpmr_patch=$top/kernel-drivers/e500/mtpmr.patch

# Kernel sources and build directories keep their places relative to this.
CCACHE_BASEDIR=$e500_cache

install_cross_compiler()
{
    install_packages bc bison flex "gcc-$cross" libc6-dev-powerpc-cross
}

# Print the name of the package with the source of a series, or of "latest".
linux_package()
{
    if [[ $1 == latest ]]; then
        debian_apt apt-cache depends "linux-source/$debian_suite-backports" |
            awk '$1 == "Depends:" { print $2 }'
    else
        echo "linux-source-$1"
    fi
}

unpack_linux()
{
    tar --extract --strip-components=1 --directory="$1" \
        --file "$1"/usr/src/linux-source-*.tar.xz
    rm -r "${1:?}"/usr/{share,src}
}

# fetch_linux SERIES unmodified|patched DIR
fetch_linux()
{
    # 6.1, the last long-term series whose driver works, is in Debian 12 only.
    if [[ $1 == 6.1 ]]; then
        # shellcheck disable=SC2034 # debian.sh reads them
        local debian_suites=(bookworm) apt_state=$e500_cache/apt
    fi
    debian_update "the source of Linux $1"
    fetch_packages "$(linux_package "$1")" "$3"
    step "unpacking Linux $1" unpack_linux "$3"
    if [[ $2 == patched ]]; then
        step "applying ${mtpmr_patch#"$top"/}" \
            patch --directory="$3" --strip=1 --force --input="$mtpmr_patch"
    fi
}

# linux_source SERIES unmodified|patched
# Print the directory.
linux_source()
{
    local dir=$e500_cache/linux-$1
    [[ $2 == unmodified ]] || dir+=-$(digest <"$mtpmr_patch")
    cached "$dir" fetch_linux "$1" "$2"
    echo "$dir"
}

# make_kernel SOURCE DIR
make_kernel()
{
    local make=(make -C "$1" -j "$(nproc)" O="$2/build" ARCH=powerpc
        CROSS_COMPILE="$cross-" CC="ccache $cross-gcc"
        KBUILD_BUILD_USER=sightline KBUILD_BUILD_HOST=sightline)
    "${make[@]}" KCONFIG_ALLCONFIG="$2/wanted" allnoconfig
    if grep -vxFf "$2/build/.config" "$2/wanted"; then
        die "error: Kconfig dropped the options above"
    fi
    "${make[@]}" vmlinux
    mv "$2"/build/{vmlinux,.config} "$2"
    rm -r "$2/build" "$2/wanted"
}

# build_kernel CORE SERIES unmodified|patched DIR
build_kernel()
{
    local source
    install_cross_compiler
    source=$(linux_source "$2" "$3")
    kernel_config "$1" >"$4/wanted"
    step "building Linux $2 for the $1 (a few minutes, once)" make_kernel "$source" "$4"
}

kernel_config()
{
    grep --no-filename ^CONFIG_ "$top"/kernel-drivers/e500/{common,"$1"}.config
}

# e500_kernel BOARD SERIES unmodified|patched
# Print the name of the vmlinux.
e500_kernel()
{
    local core=${1/e6500/e5500} key dir
    key=$(kernel_config "$core")
    [[ $3 == unmodified ]] || key+=$(<"$mtpmr_patch")
    dir=$e500_cache/kernel-$core-$2-$(digest <<<"$key")
    cached "$dir" build_kernel "$core" "$2" "$3"
    echo "$dir/vmlinux"
}
