# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
#
# What every build script needs: the cache, progress lines and logs.
# Standard output is kept for results; all else goes to standard error.

set -euo pipefail
shopt -s inherit_errexit

top=$(cd -P "${BASH_SOURCE[0]%/*}/../.." && pwd)
cache=$(realpath -m "${SIGHTLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sightline}")

say()
{
    printf 'sightline: %s\n' "$*" >&2
}

die()
{
    say "$@"
    exit 125
}

# A short name for whatever comes on standard input.
digest()
{
    sha256sum | cut -c1-12
}

# Each checkout builds in a directory of its own.
build_dir=$cache/build/$(printf %s "$top" | digest)

# Follow ninja's "[done/total]" counter in LOG, and the time, until killed.
show_progress()
{
    local title=$1 log=$2 start=$SECONDS count
    while sleep 1; do
        count=$(tail -n 20 "$log" | grep -o '^\[[0-9]*/[0-9]*\]' | tail -n 1) || :
        if [[ -t 2 ]]; then
            printf '\r\033[K    %s %d s' "$count" $((SECONDS - start)) >&2
        elif (((SECONDS - start) % 30 == 0)); then
            say "$title: ${count:+$count }$((SECONDS - start)) s"
        fi
    done
}

# step TITLE COMMAND...
# Run COMMAND with its output in a log. If it fails, name the cause and the log.
step()
{
    local title=$1 log ticker status
    shift
    mkdir -p "$cache/logs"
    log=$(mktemp "$cache/logs/$(tr -cs '[:alnum:].' - <<<"$title")XXXX.log")
    say "$title"
    show_progress "$title" "$log" >/dev/null </dev/null &
    ticker=$!
    # Not "(...) || status=$?": that would switch errexit off inside COMMAND.
    set +e
    (
        trap 'kill "$ticker" 2>/dev/null' EXIT
        set -e
        "$@"
    ) >"$log" 2>&1 </dev/null
    status=$?
    set -e
    if [[ -t 2 ]]; then
        printf '\r\033[K' >&2
    fi
    if ((status != 0)); then
        { grep -m 10 -E '^E: |[Ee]rror:|ERROR|undefined reference|No space' "$log" ||
            tail -n 5 "$log"; } | sed 's/^/    /' >&2
        die "$title failed; the log is $log"
    fi
    rm "$log"
}

# cached DIR COMMAND...
# Unless DIR exists, have "COMMAND... NEW" fill the empty directory NEW, which
# then becomes DIR. Concurrent callers wait, and nobody sees half a result.
cached()
{
    local dir=$1 lock
    shift
    [[ -d $dir ]] && return
    mkdir -p "$(dirname "$dir")"
    exec {lock}>"$dir.lock"
    flock "$lock"
    if [[ ! -d $dir ]]; then
        rm -rf "$dir.new"
        mkdir "$dir.new"
        "$@" "$dir.new" {lock}>&-
        mv "$dir.new" "$dir"
    fi
    exec {lock}>&-
}

# cached_with PROOF DIR COMMAND...
# The same, but a DIR without the file PROOF is damaged, and is made again.
cached_with()
{
    [[ ! -d $2 || -e $2/$1 ]] || rm -rf "$2"
    cached "${@:2}"
}

# when_changed STAMP INPUTS COMMAND...
# Run COMMAND unless it last succeeded with the same INPUTS.
when_changed()
{
    local stamp=$1 key
    key=$(digest <<<"$2")
    shift 2
    [[ -f $stamp && $(<"$stamp") == "$key" ]] && return
    rm -f "$stamp"
    "$@"
    echo "$key" >"$stamp"
}

# Compile through a cache that all checkouts share.
export CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$build_dir CCACHE_NOHASHDIR=1
export CCACHE_SLOPPINESS=locale
