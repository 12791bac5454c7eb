# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Build QEMU 10.0: with Sightline laid over it, or stock for comparison.

# shellcheck source=scripts/lib/debian.sh
source "${BASH_SOURCE[0]%/*}/debian.sh"

qemu_targets=(aarch64 ppc ppc64)

# Where each of our directories appears in QEMU's tree.
declare -A qemu_overlay=(
    [hw/coresight]=hw/coresight
    [hw/ppc]=hw/ppc/e500-pmu
    [protocol]=protocol
    [target-arm]=target/arm/coresight
    [target-ppc]=target/ppc/e500-pmu
    [tests/qtest]=tests/qtest/sightline
)

qemu_source=${SIGHTLINE_QEMU_SOURCE:-$cache/source/qemu/tree}
# QEMU needs a newer Meson than Debian 12's.
qemu_python_path=$cache/meson/usr/lib/python3/dist-packages

fetch_qemu()
{
    if [[ -z ${SIGHTLINE_QEMU_SOURCE:-} ]]; then
        cached "$cache/source/qemu" fetch_source qemu
    fi
    grep -qs '^10\.0\.' "$qemu_source/VERSION" ||
        die "$qemu_source is not the source of QEMU 10.0"
    cached "$cache/meson" fetch_packages meson
}

# lay_out_qemu DIR patched|sanitized|stock
# Files that come out as before keep their times, so little is compiled again.
lay_out_qemu()
{
    local dir=$1 new=$1/src.new ours patch target
    rm -rf "$new"
    rsync --archive --exclude=/.git --exclude=/.pc --exclude=/build \
        --link-dest="$qemu_source" "$qemu_source/" "$new"
    for target in "${qemu_targets[@]}"; do
        cp "$top/scripts/devices/$target.mak" \
            "$new/configs/devices/$target-softmmu/sightline.mak"
    done
    if [[ $2 != stock ]]; then
        for ours in "${!qemu_overlay[@]}"; do
            ln -s "$top/$ours" "$new/${qemu_overlay[$ours]}"
        done
        for patch in "$top"/patches/*.patch; do
            patch --directory="$new" --strip=1 --force --no-backup-if-mismatch <"$patch"
        done
    fi
    rsync --recursive --links --perms --checksum --delete --exclude=__pycache__ \
        "$new/" "$dir/src"
    rm -rf "$new"
}

configure_qemu()
{
    rm -rf "$1/build"
    mkdir "$1/build"
    cd "$1/build"
    ../src/configure "${@:2}"
}

# build_qemu DIR patched|sanitized|stock [NINJA-TARGET...]
# The programs end up in DIR/build.
build_qemu()
{
    local dir=$1 kind=$2 target options extra programs=() list='' cc='ccache gcc'
    local -x PYTHONPATH=$qemu_python_path CCACHE_BASEDIR=$dir
    shift 2
    fetch_qemu
    mkdir -p "$dir"
    if [[ $kind == sanitized ]]; then
        # QEMU takes no space in a compiler's path, and the checkout may have one.
        cc=$dir/cc
        ln -sf "$top/scripts/lib/sanitize-cc" "$cc"
    fi

    read -ra extra <<<"${SIGHTLINE_QEMU_OPTIONS:-}"
    options=(
        --python=/usr/bin/python3 --cc="$cc" --disable-download
        --without-default-features --without-default-devices
        --disable-debug-info --disable-install-blobs --enable-werror
        --enable-tcg --enable-plugins --enable-fdt=system
        --enable-attr --enable-virtfs --enable-slirp
        "--firmwarepath=/usr/share/qemu:/usr/lib/ipxe/qemu"
    )
    for target in "${qemu_targets[@]}"; do
        options+=("--with-devices-$target=sightline")
        programs+=("qemu-system-$target")
        list+=${list:+,}$target-softmmu
    done
    options+=("--target-list=$list" "${extra[@]}")

    when_changed "$dir/src.key" "$(
        stat --format='%n %Y' "$qemu_source/VERSION"
        declare -p qemu_overlay
        cat "$top"/patches/*.patch "$top"/scripts/devices/*.mak
    )" step "laying out QEMU's source" lay_out_qemu "$dir" "$kind"
    when_changed "$dir/build.key" "${options[*]}" \
        step "configuring QEMU" configure_qemu "$dir" "${options[@]}"
    step "building QEMU" ninja -C "$dir/build" -j "$(nproc)" "${programs[@]}" "$@"
    # Until it is installed, QEMU looks for option ROMs only below this directory.
    mkdir -p "$dir/build/qemu-bundle/usr/lib"
    ln -sfn /usr/lib/ipxe "$dir/build/qemu-bundle/usr/lib/ipxe"
}
