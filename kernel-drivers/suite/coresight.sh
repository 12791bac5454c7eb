# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Helpers for the tests in coresight/.

# shellcheck disable=SC2034 # the tests use these
devices=/sys/bus/coresight/devices

# The directory of a CPU's trace unit
unit()
{
    realpath "/sys/bus/event_source/devices/cs_etm/cpu$1"
}

# put VALUE FILE
put()
{
    echo "$1" >"$2"
}

# A command with some hundreds of kilobytes of trace
busy='seq -f %g 1000'

# attempt FILE PERF-ARGUMENT...
attempt()
{
    file=$1
    shift
    perf record --no-bpf-event --no-buildid --output "$file" "$@"
}

# record NAME PERF-ARGUMENT...
# The host checks that NAME.data decodes, and is not empty.
record()
{
    name=$1
    shift
    attempt "$name.data" "$@"
}

# Keep this shell and its children on one CPU.
pin()
{
    read -r shell _ </proc/self/stat
    taskset --cpu-list --pid "$1" "$shell" >/dev/null
}

# add_up FILE
# From FILE's AUX records, set "bytes", the "filled" ones among them, which ended
# in a fill, and the number of "truncations".
add_up()
{
    perf script --input "$1" --no-itrace --dump-raw-trace >"$1.dump" ||
        fail "perf cannot read $1"
    sed -n 's/.*PERF_RECORD_AUX .* size: \([^ ]*\) flags: \([^ ]*\).*/\1 \2/p' \
        "$1.dump" >"$1.aux"
    bytes=0 filled=0 truncations=0
    while read -r size flags; do
        bytes=$((bytes + size))
        filled=$((filled + (flags & 8 ? size : 0)))
        truncations=$((truncations + (flags & 1)))
    done <"$1.aux"
}

# no_trace FILE WHAT-IT-MEANS
no_trace()
{
    add_up "$1"
    [ $bytes = 0 ] || fail "$2"
}

# start_capture SINK
# Trace CPU 0 through sysfs.
start_capture()
{
    put 1 "$devices/$1/enable_sink" && put 1 "$(unit 0)/enable_source"
}

stop_capture()
{
    put 0 "$(unit 0)/enable_source"
    put 0 "$devices/$1/enable_sink"
}

# read_capture SINK FILE
# The formatter makes frames of 16 bytes.
read_capture()
{
    cat "/dev/$1" >"$2"
    size=$(wc -c <"$2")
    [ "$size" -gt 0 ] || fail "$2 is empty"
    [ $((size % 16)) = 0 ] || fail "$2 has $size bytes"
    [ -n "$(tr -d '\000' <"$2" | head -c 1 | od -An)" ] || fail "$2 is all zeros"
}

# capture SINK FILE
capture()
{
    start_capture "$1"
    taskset 1 true
    stop_capture "$1"
    read_capture "$1" "$2"
}

# struck DEVICE
struck()
{
    [ "$(sightline-device "$1.fault")" = none ] || fail "the fault of $1 never came"
}

# Set "modules" to the drivers that can be unloaded.
find_modules()
{
    modules=$(awk '$1 ~ /^coresight_/ { print $1 }' /proc/modules 2>/dev/null) || :
    [ -n "$modules" ] || skip "the drivers are built in"
}

need_hotplug()
{
    online=/sys/devices/system/cpu/cpu1/online
    [ -e $online ] || skip "there is no CPU 1 to unplug"
}

# power_down DEVICE
# Wait until idle has cost DEVICE, which is on this CPU, its registers.
power_down()
{
    [ -d /sys/devices/system/cpu/cpu0/cpuidle/state1 ] || skip "the kernel has no idle state"
    losses=$(sightline-device "$1.power-losses")
    for _ in $(seq 100); do
        sleep 0.1
        [ "$(sightline-device "$1.power-losses")" = "$losses" ] || return 0
    done
    fail "$1 never lost power"
}

# hold NAME PERF-ARGUMENT...
# Record CPU 0 in the background, from this function's return until "release".
hold()
{
    mkfifo /tmp/held /tmp/released
    record "$@" --cpu 0 -- taskset 1 sh -c 'echo >/tmp/held; cat /tmp/released' &
    holder=$!
    cat /tmp/held
}

release()
{
    echo >/tmp/released
    wait "$holder"
}
