# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Linux's source from Debian's packages, as it comes or with our fix for the e500.

# shellcheck source=scripts/lib/debian.sh
source "${BASH_SOURCE[0]%/*}/debian.sh"

e500_cache=$cache/e500
mtpmr_patch=$top/kernel-drivers/e500-mtpmr.patch

# read_fragments NAME...
# Print the settings of kernel-drivers/NAME.config.
read_fragments()
{
    local files=("${@/%/.config}")
    grep --no-filename ^CONFIG_ "${files[@]/#/"$top"/kernel-drivers/}"
}

# Print NAME=VERSION of the package with the source of a series, or of "latest".
linux_package()
{
    local name=linux-source-$1
    if [[ $1 == latest ]]; then
        name=$(LC_ALL=C debian_apt apt-cache depends "linux-source/$debian_suite-backports" |
            awk '$1 == "Depends:" { print $2 }')
    fi
    debian_apt apt-cache show --no-all-versions "$name" | sed -n "s/^Version: /$name=/p"
}

unpack_linux()
{
    tar --extract --strip-components=1 --directory="$1" \
        --file "$1"/usr/src/linux-source-*.tar.xz
    rm -r "${1:?}"/usr/{share,src}
}

# fetch_linux PACKAGE unmodified|patched DIR
fetch_linux()
{
    fetch_packages "$1" "$3"
    step "unpacking ${1%=*}" unpack_linux "$3"
    if [[ $2 == patched ]]; then
        step "applying ${mtpmr_patch#"$top"/}" \
            patch --directory="$3" --strip=1 --force --input="$mtpmr_patch"
    fi
}

# newest_linux SERIES unmodified|patched PIN
newest_linux()
{
    local package dir
    package=$(linux_package "$1")
    dir=$3-$(digest <<<"$package")
    cached_with Makefile "$dir" fetch_linux "$package" "$2"
    echo "$dir"
}

# linux_source SERIES unmodified|patched
# Print the directory, which is pinned.
linux_source()
{
    local pin=$e500_cache/source-$1
    # 6.1, the last long-term series whose driver works, is in Debian 12 only.
    if [[ $1 == 6.1 ]]; then
        # shellcheck disable=SC2034 # debian.sh reads them
        local debian_suites=(bookworm) apt_state=$e500_cache/apt
    fi
    [[ $2 == unmodified ]] || pin+=-$(digest <"$mtpmr_patch")
    pinned "$pin" Makefile "the source of Linux $1" newest_linux "$1" "$2" "$pin"
}
