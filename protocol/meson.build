# SPDX-License-Identifier: GPL-2.0-or-later
#
# For the unit tests. QEMU compiles these files itself: see hw/coresight/.

etm_encoder = files('etm-atoms.c', 'etm-flow.c', 'etm-packet.c')
