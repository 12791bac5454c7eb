# shellcheck shell=sh disable=SC2154
# SPDX-License-Identifier: GPL-2.0-or-later
#
# Without a software lock, nothing keeps the probe from clearing the OS lock, so
# no breach of a rule is allowed.
#
# needs: etm0
# options: --set trace-unit.software-lock=off --set checker.allow=

cat "$(unit 0)"/trcidr/*
