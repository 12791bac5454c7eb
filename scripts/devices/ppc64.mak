# The devices of qemu-system-ppc64: the same as without the 64.
include ../ppc-softmmu/sightline.mak
