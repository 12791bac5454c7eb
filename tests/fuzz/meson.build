# SPDX-License-Identifier: GPL-2.0-or-later

# scripts/fuzz builds the real thing. This tells clang-tidy how they compile.
static_library('fuzz', 'fuzz.c', 'packets.c', 'perf-data.c', 'snapshot.c',
               dependencies: sightline_dep, build_by_default: false)
