# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A root file system of unpacked Debian packages. No maintainer script runs, so
# it takes neither root's rights nor an emulator.

# shellcheck source=scripts/lib/guest.sh
source "${BASH_SOURCE[0]%/*}/guest.sh"

base_packages=(
    base-files base-passwd bash bsdextrautils coreutils dash diffutils findutils
    grep gzip hostname kmod less libc-bin mawk mount ncurses-base ncurses-bin
    procps sed tar util-linux xz-utils
)

choose_root()
{
    with_dependencies "$@"
}

# link_alternatives ROOT FILE
# Make the links, such as awk, that the package's postinst plainly asks for.
link_alternatives()
{
    local link target
    { dpkg-deb --info "$2" postinst 2>/dev/null || :; } | tr '\\\n\t' ' ' |
        { grep -oE -- '--(install|slave) +/[^ $]+ +[^ ]+ +/[^ $;]+' || :; } |
        while read -r _ link _ target; do
            if [[ -f $1$target && -d $1${link%/*} && ! -L $1$link && ! -e $1$link ]]; then
                ln -s "$target" "$1$link"
            fi
        done
}

fill_root()
{
    local root=$1 deb
    shift
    # This one makes /bin and /lib links into /usr.
    unpack_deb "$root"/.debs/base-files_*.deb "$root"
    for deb; do
        unpack_deb "$deb" "$root"
    done
    ln -s less "$root/usr/bin/pager"
    for deb; do
        link_alternatives "$root" "$deb"
    done
    cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
    cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
    echo "127.0.0.1 localhost" >"$root/etc/hosts"
}

# debian_root PACKAGE...
debian_root()
{
    debian_part root "the guest's root file system" \
        "$(declare -f fill_root link_alternatives unpack_deb)" usr/bin/perf \
        "${base_packages[@]}" "$@"
}
