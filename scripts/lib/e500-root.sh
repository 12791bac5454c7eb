# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The root directory of the e500 boards. Debian has no packages for 32-bit
# PowerPC but the cross compiler's C library, so the rest is built from source.

# shellcheck source=scripts/lib/e500-kernel.sh
source "${BASH_SOURCE[0]%/*}/e500-kernel.sh"

cross_cc="ccache $cross-gcc"

# make_busybox SOURCE ROOT
make_busybox()
{
    local make=(make -j "$(nproc)" CROSS_COMPILE="$cross-" CC="$cross_cc")
    cd "$1"
    "${make[@]}" defconfig
    # These guests have no network, disks, modules, logins or daemons.
    grep -rh '^config ' --include=Config.in console-tools init loginutils mailutils \
        modutils networking printutils runit sysklogd util-linux/volume_id |
        sed -E 's/config (\w+).*/s|^CONFIG_\1=y|CONFIG_\1=n|/' |
        sed --in-place --file=- .config
    # BusyBox compiles its x86 SHA code for every architecture.
    sed --in-place '/_HWACCEL=y/s/=y/=n/' .config
    "${make[@]}" oldconfig < <(yes '')
    "${make[@]}" CONFIG_PREFIX="$2" install
}

# make_libelf WORK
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
}

# make_perf LINUX WORK ROOT
make_perf()
{
    mkdir "$2/perf"
    make -C "$1/tools/perf" -f Makefile.perf -j "$(nproc)" O="$2/perf" ARCH=powerpc \
        CROSS_COMPILE="$cross-" CC="$cross_cc" WERROR=0 prefix=/usr \
        EXTRA_CFLAGS="-O1 -g0 -I$2/include" LDFLAGS="-static -L$2/lib" \
        NO_{AUXTRACE,JEVENTS,JVMTI,SDT,SLANG,DEMANGLE,DWARF,LZMA}=1 \
        NO_LIB{BPF,CAP,CRYPTO,NUMA,PERL,PYTHON,UNWIND,ZSTD}=1 "$2/perf/perf"
    cp "$2/perf/perf" "$3/usr/bin"
}

build_root()
{
    local work=$1/work linux package
    install_cross_compiler
    linux=$(linux_source 6.1 unmodified)
    for package in busybox elfutils zlib; do
        mkdir -p "$work/$package"
        fetch_source "$package" "$work/$package"
    done
    step "building BusyBox for PowerPC" make_busybox "$work/busybox/tree" "$1"
    step "building libelf for PowerPC" make_libelf "$work"
    step "building perf for PowerPC" make_perf "$linux" "$work" "$1"
    rm -r "$work"
    mkdir "$1"/{dev,etc,lib,proc,root,run,sys,tmp}
    cp --archive "/usr/$cross"/lib/*.so.* "$1/lib"
    echo 'root:x:0:0:root:/root:/bin/sh' >"$1/etc/passwd"
    echo 'root:x:0:' >"$1/etc/group"
}

# Print the directory.
e500_root()
{
    local dir
    dir=$e500_cache/root-$(declare -f build_root make_{busybox,libelf,perf} | digest)
    cached "$dir" build_root
    echo "$dir"
}

# Not by Meson, as it is for arm64, so that only those who need it get the compiler.
build_init()
{
    install_cross_compiler
    step "building the guest's init for PowerPC" "$cross-gcc" -static -O2 -Wall -Werror \
        -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -I "$top" \
        -o "$1/init" "$top"/harness/init/*.c
}

# Print the program's name.
e500_init()
{
    local dir
    dir=$e500_cache/init-$(cat "$top"/harness/{init/*.[ch],wire.h} | digest)
    cached "$dir" build_init
    echo "$dir/init"
}
