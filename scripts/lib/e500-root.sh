# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The root directory of the e500 boards. Debian has no packages for 32-bit
# PowerPC but the cross compiler's C library, so the rest is built from source.

# shellcheck source=scripts/lib/e500-kernel.sh
source "$(dirname "${BASH_SOURCE[0]}")/e500-kernel.sh"

cross_cc="ccache $cross-gcc"

make_busybox()
{
    local make=(make -C "$1/tree" -j "$(nproc)" CROSS_COMPILE="$cross-" CC="$cross_cc")
    "${make[@]}" defconfig
    # These guests have no network, disks, modules, logins or daemons.
    grep -rh '^config ' "$1"/tree/{console-tools,init,loginutils,mailutils,modutils} \
        "$1"/tree/{networking,printutils,runit,sysklogd,util-linux/volume_id} \
        --include=Config.in | sed -E 's/config (\w+).*/s|^CONFIG_\1=y|CONFIG_\1=n|/' |
        sed --in-place --file=- "$1/tree/.config"
    # BusyBox compiles its x86 SHA code for every architecture.
    sed --in-place '/_HWACCEL=y/s/=y/=n/' "$1/tree/.config"
    "${make[@]}" oldconfig < <(yes '')
    "${make[@]}" CONFIG_PREFIX="$1" install
    rm -r "$1/tree"
}

build_busybox()
{
    fetch_source busybox "$1"
    step "building BusyBox for PowerPC" make_busybox "$1"
}

# perf needs libelf to name symbols, and libelf needs zlib.
make_libelf()
{
    local -x CC=$cross_cc CFLAGS=-O1 CPPFLAGS=-I$1/include LDFLAGS=-L$1/lib
    cd "$1/zlib/tree"
    CHOST=$cross ./configure --static --prefix="$1"
    make -j "$(nproc)" install
    cd "$1/elfutils/tree"
    ./configure --host="$cross" --prefix="$1" --disable-{debuginfod,libdebuginfod} \
        --disable-{demangler,nls,dependency-tracking} --without-{bzlib,lzma,zstd}
    make -j "$(nproc)" -C lib libeu.a
    make -j "$(nproc)" -C libelf libelf.a install-includeHEADERS
    # The archive leaves out the helpers that the shared library takes in.
    "$cross-ar" q libelf/libelf.a lib/*.o
    cp libelf/libelf.a "$1/lib"
    rm -r "$1/zlib" "$1/elfutils"
}

build_libelf()
{
    install_packages m4
    mkdir "$1/zlib" "$1/elfutils"
    fetch_source zlib "$1/zlib"
    fetch_source elfutils "$1/elfutils"
    step "building libelf for PowerPC" make_libelf "$1"
}

# make_perf LINUX LIBELF DIR
make_perf()
{
    mkdir "$3/build"
    make -C "$1/tools/perf" -f Makefile.perf -j "$(nproc)" O="$3/build" ARCH=powerpc \
        CROSS_COMPILE="$cross-" CC="$cross_cc" WERROR=0 prefix=/usr \
        EXTRA_CFLAGS="-O1 -g0 -I$2/include" LDFLAGS="-static -L$2/lib" \
        NO_{AUXTRACE,JEVENTS,JVMTI,SDT,SLANG,DEMANGLE,DWARF,LZMA}=1 \
        NO_LIB{BPF,CAP,CRYPTO,NUMA,PERL,PYTHON,UNWIND,ZSTD}=1 "$3/build/perf"
    mv "$3/build/perf" "$3"
    rm -r "$3/build"
}

build_perf()
{
    local linux
    linux=$(linux_source 6.1 unmodified)
    cached "$e500_cache/libelf" build_libelf
    step "building perf for PowerPC" make_perf "$linux" "$e500_cache/libelf" "$1"
}

build_root()
{
    install_cross_compiler
    cached "$e500_cache/busybox" build_busybox
    cached "$e500_cache/perf" build_perf
    cp --archive "$e500_cache/busybox/." "$1"
    cp "$e500_cache/perf/perf" "$1/usr/bin"
    mkdir "$1"/{dev,etc,lib,proc,root,run,sys,tmp}
    cp --archive "/usr/$cross"/lib/*.so.* "$1/lib"
    echo 'root:x:0:0:root:/root:/bin/sh' >"$1/etc/passwd"
    echo 'root:x:0:' >"$1/etc/group"
}

# Print the directory.
e500_root()
{
    local dir
    dir=$e500_cache/root-$(declare -f build_root | digest)
    cached "$dir" build_root
    echo "$dir"
}
