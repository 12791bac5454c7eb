# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# A capture through sysfs, twice, so that the first must have let go of the path.
#
# each: tmc_* etb*

capture "$1" first
capture "$1" second
