# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Cross-compile against the libraries of an arm64 guest.

# aim_at_root ROOT
# Set "cross_flags" for the compiler, and the environment for pkg-config.
# The compiler is older than the guest, so the guest's C library comes first.
aim_at_root()
{
    local lib=$1/usr/lib/aarch64-linux-gnu
    cross_flags="--sysroot=$1 -B$lib -L$lib -Wl,-rpath-link,$lib"
    cross_flags+=" -L$(echo "$1"/usr/lib/gcc/aarch64-linux-gnu/*)"
    cross_flags+=" -isystem $1/usr/include/aarch64-linux-gnu -isystem $1/usr/include"
    export PKG_CONFIG=pkgconf PKG_CONFIG_SYSROOT_DIR=$1
    export PKG_CONFIG_LIBDIR=$lib/pkgconfig:$1/usr/share/pkgconfig
}
