# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Kernels for the e500 boards. Debian has no PowerPC kernel for these cores, so
# they are built from its source packages. Each is a directory of the form that
# kernel.sh describes, without modules.

# shellcheck source=scripts/lib/linux-source.sh
source "${BASH_SOURCE[0]%/*}/linux-source.sh"
# shellcheck source=scripts/lib/own-kernel.sh
source "${BASH_SOURCE[0]%/*}/own-kernel.sh"

cross=powerpc-linux-gnu

# How files start, as patterns of hexadecimal digits
uimage_magic=27051956
powerpc_elf='7f454c46??02????????????????????????001[45]'

# Kernel sources and build directories keep their places relative to this.
CCACHE_BASEDIR=$e500_cache

install_cross_compiler()
{
    install_packages bc bison build-essential ccache flex m4 pkgconf \
        "gcc-$cross" libc6-dev-powerpc-cross
}

# make_kernel SOURCE DIR
make_kernel()
{
    local make=(make -C "$1" -j "$(nproc)" O="$2/build" ARCH=powerpc
        CROSS_COMPILE="$cross-" CC="ccache $cross-gcc"
        KBUILD_BUILD_USER=sightline KBUILD_BUILD_HOST=sightline)
    "${make[@]}" KCONFIG_ALLCONFIG="$2/config" allnoconfig
    "${make[@]}" vmlinux
    mv "$2/build/.config" "$2/config"
    mv "$2/build/vmlinux" "$2"
    ln -s vmlinux "$2/image"
    rm -r "$2/build"
}

kernel_config()
{
    read_fragments powerpc "$1" e500-small
    case $1 in
    # So that it boots on ppce500 too, whose devices lie above 4 GiB
    e500v2) echo CONFIG_PHYS_64BIT=y ;;
    # Tuned for the e5500 it would lack AltiVec; for the e6500, not run on both.
    e5500) echo CONFIG_TOOLCHAIN_DEFAULT_CPU=y ;;
    esac
}

# build_kernel TITLE SOURCE CONFIG DIR
build_kernel()
{
    install_cross_compiler
    echo "$3" >"$4/config"
    step "$1" make_kernel "$2" "$4"
}

# e500_kernel BOARD SERIES unmodified|patched
e500_kernel()
{
    local -A shared_kernel=([e6500]=e5500 [mpc8544ds]=e500v2)
    local core=${shared_kernel[$1]:-$1} source config dir
    [[ $core =~ ^e(500v2|500mc|5500)$ ]] || die "$1 is not an e500 board"
    source=$(linux_source "$2" "$3")
    config=$(kernel_config "$core" | LC_ALL=C sort -u)
    dir=$e500_cache/kernel-$core-$2-$(digest <<<"${source##*/} $config")
    cached "$dir" build_kernel "building Linux ($2) for the $core" "$source" "$config"
    echo "$dir"
}

# holds FILE PATTERN
holds()
{
    LC_ALL=C grep --quiet --text --perl-regexp "$2" "$1"
}

# starts_with FILE PATTERN
starts_with()
{
    [[ $(od --address-radix=n --format=x1 --read-bytes=20 --width=20 "$1" | tr -d ' ') == $2* ]]
}

# Print what a vmlinux or a uImage loads.
kernel_contents()
{
    if starts_with "$1" "$uimage_magic"; then
        tail -c +65 "$1" | zcat --force
    else
        cat "$1"
    fi
}

# fill_from_e500_image IMAGE CONFIG DIR
fill_from_e500_image()
{
    kernel_contents "$1" >"$3/contents"
    copy_image "$3/contents" "$2" "$3"
    cp "$1" "$3/image"
    starts_with "$1" "$uimage_magic" || ln -s image "$3/vmlinux"
    # The driver's greeting, and the "mtpmr PMGC0,rS; isync" that it must have.
    # gcov puts a counter between the two.
    if holds "$3/contents" 'performance monitor hardware support' &&
        ! holds "$3/contents" '[\x7c-\x7f].\x63\x9c(....){0,8}\x4c\x00\x01\x2c'; then
        touch "$3/lacks-mtpmr"
    fi
    rm "$3/contents"
}

# own_e500_kernel PATH
own_e500_kernel()
{
    local image config fill inputs dir
    image=$(realpath -qe -- "$1") || refuse "--kernel: $1 does not exist"
    [[ ! -d $image ]] || image+=/vmlinux
    [[ -f $image ]] ||
        refuse "$1 has no vmlinux; name the directory that a PowerPC kernel was built in (O=)"
    starts_with "$image" "$powerpc_elf" || starts_with "$image" "$uimage_magic" ||
        refuse "$image is not a big-endian PowerPC vmlinux or a uImage"
    config=${image%/*}
    config=${config%/arch/powerpc/boot}/.config
    fill=(fill_from_e500_image "$image" "$config")
    inputs=$(printf '%s\n' "$image" "$config" | describe /)
    dir=$(copy_own_kernel "$image")
    if [[ -e $dir/lacks-mtpmr ]]; then
        say "this kernel has the performance monitor's driver but no mtpmr instruction," \
            "so it will count nothing: apply $mtpmr_patch"
    fi
    echo "$dir"
}
