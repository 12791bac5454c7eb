# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Bring the packages of an arm64 kernel into the form that all kernels take:
#   image      what QEMU boots
#   config     if it is known
#   vmlinux    if there is one
#   modules/   the guest's /lib/modules/RELEASE, if there are modules
#   early      the names of the modules that init loads, in order; they are
#              uncompressed, as modules/early/NAME.ko

# shellcheck source=scripts/lib/guest.sh
source "${BASH_SOURCE[0]%/*}/guest.sh"

PATH=$PATH:/usr/sbin

early_modules=(
    virtio_pci virtio_console 9pnet_virtio 9p overlay
    coresight{,-funnel,-replicator,-catu,-tmc,-etb10,-tpiu,-stm,-etm4x,-trbe,-cti}
)

# index_modules DIR RELEASE
# The modules are in DIR/lib/modules/RELEASE.
index_modules()
{
    local dir=$1 release=$2 modules=$1/lib/modules/$2 files name file
    ln -s "lib/modules/$release" "$dir/modules"
    rm -f "$modules"/{build,source}
    # Each "perf record" would stat thousands of modules, but it skips "source".
    mkdir "$dir/source"
    find "$modules" -mindepth 1 -maxdepth 1 -type d -exec mv -t "$dir/source" {} +
    mv "$dir/source" "$modules"
    mapfile -t files < <(find "$modules" -name '*.ko' -o -name '*.ko.*')
    depmod --basedir "$dir" --config /dev/null "$release" "${files[@]}"

    mkdir "$modules/early"
    for name in "${early_modules[@]}"; do
        modprobe --dirname "$dir" --config /dev/null --set-version "$release" \
            --quiet --show-depends "$name" || :
    done | sed -n 's/^insmod \(.*\.ko[.a-z]*\) .*/\1/p' | awk '!seen[$0]++' |
        while IFS= read -r file; do
            name=$(basename "${file%.ko*}" | tr - _)
            case $file in
            *.xz) xzcat "$file" ;;
            *.zst) zstdcat "$file" ;;
            *) zcat --force "$file" ;;
            esac >"$modules/early/$name.ko"
            echo "$name" >>"$dir/early"
        done
}

# fill_kernel DIR FILE.deb...
fill_kernel()
{
    local dir=$1 all=$1/.all deb modules release
    mkdir -p "$all/usr/lib" "$all/boot" "$dir/lib"
    ln -s usr/lib "$all/lib"
    for deb in "${@:2}"; do
        unpack_deb "$deb" "$all"
    done
    # Newer packages keep these two with the modules.
    find "$all" -type f -regex '.*/\(boot/vmlinu[xz]-[^/]*\|vmlinuz\)' -exec mv {} "$dir/image" \;
    find "$all" -type f -regex '.*/\(boot/config-[^/]*\|config\)' -exec mv {} "$dir/config" \;
    for modules in "$all"/lib/modules/*/kernel; do
        [[ -d $modules ]] || continue
        release=$(basename "${modules%/kernel}")
        mv "$all/lib/modules" "$dir/lib"
        index_modules "$dir" "$release"
    done
    rm -r "$all"
}

# The metapackage's kernel, without the tools that would install it.
choose_kernel()
{
    with_dependencies --target-release "${1#*/}" "$@" |
        grep -E '^linux-(image|base|binary|modules)-[0-9]'
}

kernel_recipe()
{
    declare -p early_modules
    declare -f fill_kernel index_modules unpack_deb
}

# debian_kernel SUITE
debian_kernel()
{
    debian_part kernel "the kernel of Debian $1" "$(kernel_recipe)" image \
        "linux-image-arm64/$1"
}
