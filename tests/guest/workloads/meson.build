# SPDX-License-Identifier: GPL-2.0-or-later

# Installed only when the tests are built, so Meson must not look for it.
arm_cc = ['env', 'arm-linux-gnueabihf-gcc']

# The guest has no 32-bit libraries. Debian's are T32, so A32 interworks.
workloads = []
foreach name, command : {
  'workload': [aarch64_cc, '-fPIE', '-pie'],
  'workload-a32': [arm_cc, '-static', '-marm'],
  'workload-t32': [arm_cc, '-static', '-mthumb'],
}
  workloads += custom_target(
    name, input: 'workload.c', output: name,
    command: [command, '-O1', '-Wall', '-Werror', '-D_GNU_SOURCE', '-pthread',
              '-Wl,--build-id', '-o', '@OUTPUT@', '@INPUT@'])
endforeach

foreach name : ['race', 'timer']
  workloads += custom_target(
    name + '.elf', input: name + '.S', output: name + '.elf',
    depend_files: 'gic.inc',
    command: [aarch64_cc, '-nostdlib', '-static', '-Wl,--build-id=none,-N',
              '-Wl,-Ttext=0x40200000,--no-warn-rwx-segments',
              '-o', '@OUTPUT@', '@INPUT@'])
endforeach

# BOLT needs the relocations.
collatz_cc = [aarch64_cc, '-O2', '-g', '-Wall', '-Werror',
              '-Wl,--build-id,--emit-relocs', '-o', '@OUTPUT@', '@INPUT@']
collatz_library = custom_target(
  'libcollatz.so', input: 'collatz-library.c', output: 'libcollatz.so',
  command: [collatz_cc, '-fPIC', '-shared', '-Wl,-soname,libcollatz.so'])
collatz = custom_target(
  'collatz', input: ['collatz.c', collatz_library], output: 'collatz',
  command: [collatz_cc, '-fPIE', '-pie', '-Wl,-rpath,$ORIGIN'])
workloads += collatz

foreach name : ['hypervisor', 'stm-writer']
  workloads += custom_target(
    name, input: name + '.c', output: name,
    command: [aarch64_cc, '-O1', '-Wall', '-Werror', '-o', '@OUTPUT@', '@INPUT@'])
endforeach
