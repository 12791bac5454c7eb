# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Bring a user's kernel into the form that kernel.sh describes.

# shellcheck source=scripts/lib/kernel.sh
source "${BASH_SOURCE[0]%/*}/kernel.sh"

# copy_image IMAGE CONFIG DIR
copy_image()
{
    local offset
    cp "$1" "$3/image"
    if [[ -f $2 ]]; then
        cp "$2" "$3/config"
        return
    fi
    # CONFIG_IKCONFIG leaves it in the image, gzipped. What follows upsets zcat.
    zcat --force <"$1" >"$3/plain"
    offset=$(LC_ALL=C grep -abo -m 1 $'IKCFG_ST\x1f' "$3/plain" | cut -d: -f1) || :
    if [[ -n $offset ]]; then
        tail -c "+$((offset + 9))" "$3/plain" | zcat >"$3/config" || :
    fi
    rm "$3/plain"
}

# copy_modules FROM RELEASE SUBDIR DIR
# Copy the files that $module_files names, sharing what has not changed with the
# last copy.
copy_modules()
{
    local to=lib/modules/$2
    mkdir -p "$4/$to"
    rsync --times --copy-links --files-from=- --link-dest="$copies/last/$to/source/$3" \
        "$1/" "$4/$to/$3" <<<"$module_files"
}

# fill_from_tree TREE DIR
fill_from_tree()
{
    local tree=$1 dir=$2 release
    copy_image "$tree/arch/arm64/boot/Image" "$tree/.config" "$dir"
    ln -s "$tree/vmlinux" "$dir/vmlinux"
    [[ -n $module_files ]] || return 0
    release=$(<"$tree/include/config/kernel.release")
    copy_modules "$tree" "$release" kernel "$dir"
    cp "$tree"/modules.{builtin*,order} "$dir/lib/modules/$release"
    index_modules "$dir" "$release"
}

# fill_from_image IMAGE CONFIG MODULES DIR
fill_from_image()
{
    copy_image "$1" "$2" "$4"
    [[ -n $module_files ]] || return 0
    copy_modules "$3" "${3##*/}" . "$4"
    index_modules "$4" "${3##*/}"
}

fill_from_packages()
{
    fill_kernel "${*: -1}" "${@:1:$#-1}"
}

# describe DIR
# Print what changes whenever a file named on standard input does.
describe()
{
    (cd "$1" && xargs -r -d '\n' stat --dereference --format='%n %s %.Y %.Z' 2>/dev/null) || :
}

# Each of these sets "fill" and "inputs", and perhaps "module_files".
examine_tree()
{
    local tree=$1
    [[ -f $tree/arch/arm64/boot/Image ]] ||
        refuse "$tree has no arch/arm64/boot/Image; name the directory that an arm64 kernel was built in (O=)"
    if grep -qs '^CONFIG_MODULES=y' "$tree/.config" && [[ -f $tree/modules.order ]]; then
        module_files=$(sed 's/\.o$/.ko/' "$tree/modules.order")
    fi
    fill=(fill_from_tree "$tree")
    inputs=$(printf '%s\n' arch/arm64/boot/Image .config "$module_files" | describe "$tree")
}

# An installed kernel is boot/vmlinuz-RELEASE, with lib/modules/RELEASE.
examine_image()
{
    local image=$1 dir=${1%/*} name=${1##*/} release modules
    release=${name#*-}
    modules=$dir/../lib/modules/$release
    [[ $({ zcat --force <"$image" || :; } | head -c 60 | tail -c 4 | tr -d '\0') == ARMd ||
        $(head -c 8 "$image" | tr -d '\0') == MZzimg ]] ||
        refuse "$image is not an arm64 kernel Image, a build tree or a Debian package"
    inputs=$(printf '%s\n' "$name" "config-$release" | describe "$dir")
    if [[ -d $modules ]]; then
        module_files=$(find "$modules/" -type f -printf '%P\n' | sort)
        inputs+=$(describe "$modules" <<<"$module_files")
    fi
    fill=(fill_from_image "$image" "$dir/config-$release" "$modules")
}

# Debian splits a newer kernel into packages, which must lie side by side.
examine_package()
{
    local dir=${1%/*} debs=("$1") arch release part
    arch=$(dpkg-deb --field "$1" Architecture 2>/dev/null) ||
        refuse "$1 is not a Debian package"
    [[ $arch == arm64 ]] || refuse "$1 is for $arch, not arm64"
    release=$(dpkg-deb --field "$1" Package | sed 's/^[^0-9]*//')
    for part in "$dir"/linux-{base,binary,binary-unsigned,modules}-"${release}_$(dpkg-deb --field "$1" Version)"_arm64.deb; do
        [[ ! -f $part || $part == "$1" ]] || debs+=("$part")
    done
    fill=(fill_from_packages "${debs[@]}")
    inputs=$(printf '%s\n' "${debs[@]##*/}" | describe "$dir")
}

# copy_own_kernel PATH
# Run "fill" unless "inputs" are as before, and print the directory. Each build
# is copied, so that the next cannot change a guest that runs.
copy_own_kernel()
{
    local path=$1 copies dir
    copies=$guests/own-kernels/$(digest <<<"$path")
    dir=$copies/$(digest <<<"$inputs $(kernel_recipe && declare -f "${fill[0]}" copy_image copy_modules)")
    cached_with image "$dir" step "copying the kernel" "${fill[@]}"
    [[ -f $dir/image ]] || refuse "$path holds no kernel image"
    touch "$dir"
    ln -sfn "$dir" "$copies/last"
    find "$guests/own-kernels" -mindepth 2 -maxdepth 2 -type d -mtime +0 -exec rm -rf {} +
    echo "$dir"
}

# own_kernel PATH
own_kernel()
{
    local path fill inputs module_files=''
    path=$(realpath -qe -- "$1") || refuse "--kernel: $1 does not exist"
    case $path in
    */arch/arm64/boot/Image | */arch/arm64/boot/Image.gz) path=${path%/arch/arm64/boot/*} ;;
    */vmlinux) path=${path%/*} ;;
    esac
    if [[ -d $path ]]; then
        examine_tree "$path"
    elif [[ $path == *.deb ]]; then
        examine_package "$path"
    else
        examine_image "$path"
    fi
    copy_own_kernel "$path"
}
