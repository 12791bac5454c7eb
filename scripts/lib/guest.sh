# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Parts of guests that are made of Debian's packages.

# shellcheck source=scripts/lib/debian.sh
source "${BASH_SOURCE[0]%/*}/debian.sh"

guests=$cache/guests

# For input that cannot be used, as opposed to a failure of ours.
refuse()
{
    say "$@"
    exit 2
}

# unpack_deb FILE DIR
# Nothing in the cache is set-user-ID, or belongs to another user.
unpack_deb()
{
    dpkg-deb --fsys-tarfile "$1" |
        tar --extract --directory="$2" --keep-directory-symlink \
            --no-same-owner --no-same-permissions \
            --exclude=./usr/share/{doc,info,locale,man}'/*' \
            --exclude='*.dtb' --exclude='*.dtbo'
}

# with_debs FILL VERSIONS DIR
# Download the NAME=VERSION words in VERSIONS, and run "FILL DIR FILE...".
with_debs()
{
    local fill=$1 dir=$3 versions
    read -ra versions <<<"$2"
    mkdir "$dir/.debs"
    (cd "$dir/.debs" && debian_apt apt-get download "${versions[@]}")
    "$fill" "$dir" "$dir"/.debs/*.deb
    rm -r "$dir/.debs"
}

# newest_part KIND TITLE RECIPE PROOF PACKAGE...
newest_part()
{
    local kind=$1 title=$2 recipe=$3 proof=$4 dir versions
    versions=$("choose_$kind" "${@:5}" | sort | paste -sd ' ')
    dir=$guests/${kind}s/$(digest <<<"$recipe $versions")
    cached_with "$proof" "$dir" step "fetching $title" with_debs "fill_$kind" "$versions"
    echo "$dir"
}

# debian_part KIND TITLE RECIPE PROOF PACKAGE...
# Print the pinned directory that fill_KIND has made of the NAME=VERSION words
# that "choose_KIND PACKAGE..." prints. RECIPE is the text of the code that fills.
debian_part()
{
    pinned "$guests/$1-$(digest <<<"$3 ${*:5}")" "$4" "$2" newest_part "$@"
}

# with_dependencies [APT-OPTION...] PACKAGE...
# Print NAME=VERSION for all that apt would install on an empty system.
with_dependencies()
{
    local plan
    plan=$(LC_ALL=C debian_apt apt-get install --simulate --no-install-recommends \
        -o APT::Cmd::Pattern-Only=true "$@" 2>&1) ||
        refuse "Debian $debian_suite for arm64: $(sed -n 's/^E: //p' <<<"$plan" | head -n 1)"
    sed -n 's/^Inst \([^ ]*\) (\([^ ]*\) .*/\1=\2/p' <<<"$plan"
}
