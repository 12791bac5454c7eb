# shellcheck shell=sh disable=SC2154,SC2086
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A sink is read while every CPU feeds it, by one reader at a time, and goes on.
#
# each: tmc_*

last=$(unit $(($(nproc) - 1)))
start_capture "$1"
exec 3<"/dev/$1"
refused "a second reader" cat "/dev/$1"
# An ETR that runs takes more sources at any time.
if [ "$(nproc)" != 1 ] && [ "${1#tmc_etr}" = "$1" ]; then
    refused "a new source during a read" put 1 "$last/enable_source"
fi
exec 3<&-

for cpu in $(seq 0 $(($(nproc) - 1))); do
    put 1 "$(unit "$cpu")/enable_source"
done
$busy
read_capture "$1" first
for cpu in $(seq 0 $(($(nproc) - 1))); do
    put 0 "$(unit "$cpu")/enable_source"
done
read_capture "$1" second
refused "reading a capture twice" cat "/dev/$1"
