# SPDX-License-Identifier: GPL-2.0-or-later

subdir('arm')
subdir('e500')
subdir('random')
