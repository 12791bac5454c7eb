# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Packages from Debian: installed on the host, or fetched through a private apt
# state that leaves the host's own alone.

# Several of the files that one script reads may need this one.
declare -F debian_apt >/dev/null && return

# shellcheck source=scripts/lib/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# The release that has QEMU 10.0, and that guests are made of.
debian_suite=trixie
debian_suites=("$debian_suite" "$debian_suite-backports")
debian_architecture=arm64
debian_keyring=/usr/share/keyrings/debian-archive-keyring.gpg
apt_state=$cache/apt

need_network()
{
    [[ -z ${SIGHTLINE_OFFLINE:-} ]] ||
        die "$1 is not in the cache, and --offline forbids fetching it"
}

install_with_apt()
{
    "$@" apt-get update
    "$@" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends "${missing[@]}"
}

# install_packages NAME...
install_packages()
{
    local name installed missing=() sudo=()
    installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n')
    for name; do
        grep -qxF "installed $name" <<<"$installed" || missing+=("$name")
    done
    ((${#missing[@]})) || return 0
    need_network "the package ${missing[0]}"
    say "these Debian packages are missing: ${missing[*]}"
    if ((EUID != 0)); then
        sudo=(sudo)
        sudo --validate ||
            die "have root run: apt-get install --no-install-recommends ${missing[*]}"
    fi
    step "installing them" install_with_apt "${sudo[@]}"
}

install_build_packages()
{
    local packages
    mapfile -t packages < <(grep '^[a-z]' "$top/scripts/packages.txt")
    install_packages "${packages[@]}"
}

debian_mirror()
{
    local mirror=${SIGHTLINE_MIRROR:-}
    if [[ -z $mirror ]]; then
        # shellcheck disable=SC2016 # $(REPO_URI) is apt's own syntax
        mirror=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
            awk '$1 ~ /^(bookworm|trixie|forky|sid|(old|un)?stable|testing)$/ && !n++ { print $2 }')
    fi
    [[ -n $mirror ]] || die "apt knows no Debian mirror; set SIGHTLINE_MIRROR"
    echo "$mirror"
}

# debian_apt apt-get|apt-cache ARG...
# Sees the sources and the arm64 packages of the release and of its backports.
debian_apt()
{
    "$1" --config-file "$apt_state/apt.conf" "${@:2}"
}

write_apt_state()
{
    local mirror=$1 suite
    mkdir -p "$apt_state"/{lists/partial,archives/partial,none}
    : >"$apt_state/status"
    for suite in "${debian_suites[@]}"; do
        echo "deb [signed-by=$debian_keyring] $mirror $suite main"
        echo "deb-src [signed-by=$debian_keyring] $mirror $suite main"
    done >"$apt_state/sources.list"
    cat >"$apt_state/apt.conf" <<EOF
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "$debian_architecture";
APT::Architectures { "$debian_architecture"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::Cache "$apt_state";
Dir::Etc::SourceList "$apt_state/sources.list";
Dir::Etc::SourceParts "$apt_state/none";
Dir::Etc::Preferences "$apt_state/none/preferences";
Dir::Etc::PreferencesParts "$apt_state/none";
Dir::State "$apt_state";
Dir::State::Lists "$apt_state/lists";
Dir::State::status "$apt_state/status";
EOF
    debian_apt apt-get update --error-on=any
    touch "$apt_state/updated"
}

# debian_update WHAT
# Get ready to fetch WHAT. Mirrors drop old versions, so lists last a day, and
# only a minute if an update is asked for.
debian_update()
{
    local lock mirror minutes=$((24 * 60))
    [[ -z ${SIGHTLINE_UPDATE:-} ]] || minutes=1
    need_network "$1"
    mirror=$(debian_mirror)
    mkdir -p "$apt_state"
    exec {lock}>"$apt_state.lock"
    flock "$lock"
    if [[ -z $(find "$apt_state" -maxdepth 1 -name updated -mmin -$minutes) ]] ||
        ! grep -qF " $mirror " "$apt_state/sources.list"; then
        step "reading Debian's package lists" write_apt_state "$mirror" {lock}>&-
    fi
    exec {lock}>&-
}

# pinned PIN PROOF TITLE COMMAND...
# Print the directory that the link PIN names. If that lacks the file PROOF, or
# an update is asked for, COMMAND first prints one made of the newest packages.
# So a warm start needs no network.
pinned()
{
    local dir
    if [[ -n ${SIGHTLINE_UPDATE:-} || ! -e $1/$2 ]]; then
        debian_update "$3"
        dir=$("${@:4}")
        ln -sfn "$dir" "$1"
    fi
    realpath "$1"
}

unpack_source()
{
    cd "$2"
    debian_apt apt-get source --download-only --only-source "$1"
    dpkg-source --no-copy --extract ./*.dsc tree
    find . -maxdepth 1 -type f -delete
}

# fetch_source PACKAGE[/SUITE] DIR
# Unpack a source package, with Debian's patches, as DIR/tree.
fetch_source()
{
    local package=$1
    [[ $package == */* ]] || package+=/$debian_suite
    debian_update "the source of ${package%/*}"
    step "fetching the source of ${package%/*}" unpack_source "$package" "$2"
}

unpack_packages()
{
    local dir=${*: -1} deb
    cd "$dir"
    debian_apt apt-get download "${@:1:$#-1}"
    for deb in ./*.deb; do
        dpkg-deb --extract "$deb" .
        rm "$deb"
    done
}

# fetch_packages PACKAGE[/SUITE]... DIR
# Unpack binary packages into DIR, without their dependencies.
fetch_packages()
{
    debian_update "the package $1"
    step "fetching ${*:1:$#-1}" unpack_packages "$@"
}
