# SPDX-License-Identifier: GPL-2.0-or-later
#
# One program with all the tests, for each machine.

e500_programs = {}
foreach machine : ['mpc8544ds', 'ppce500']
  e500_programs += {machine: custom_target(
    input: ['start.S', 'test.c', 'registers.c', 'counts.c', 'overflow.c',
            'operations.c', 'models.c', 'unruly.c'],
    depend_files: ['layout.h', 'test.h'],
    output: machine + '.elf',
    command: [powerpc_cc, '-O1', '-Wall', '-Werror',
              '-mcpu=e500mc', '-msoft-float', '-ffixed-r14', '-ffixed-r15',
              '-ffreestanding', '-fno-pie', '-nostdlib', '-static',
              '--param=min-pagesize=0', '-Wl,-Ttext-segment=0x100000',
              '-DMPC8544DS=@0@'.format((machine == 'mpc8544ds').to_int()),
              '-o', '@OUTPUT@', '@INPUT@'],
    build_by_default: false)}
endforeach

foreach name, setup : {
  'e500v2': ['ppc', 'mpc8544ds', ['-cpu', 'e500v2']],
  'e500v2-in-ppc64': ['ppc64', 'ppce500', ['-cpu', 'e500v2']],
  'e500mc': ['ppc', 'ppce500', ['-cpu', 'e500mc', '-smp', '2']],
  'e500mc-icount': ['ppc', 'ppce500', ['-cpu', 'e500mc', '-icount', '2']],
  'e5500': ['ppc64', 'ppce500', ['-cpu', 'e5500', '-smp', '2']],
}
  test('bare-' + name, find_program('env'),
       args: [sanitized / 'qemu-system-' + setup[0], '-M', setup[1], setup[2],
              '-nodefaults', '-display', 'none', '-serial', 'stdio',
              '-no-reboot', '-kernel', e500_programs[setup[1]]],
       env: sanitizer_options, protocol: 'tap', suite: 'bare', timeout: 120)
endforeach

test('bare-e6500', sightline,
     args: ['run', '--board', 'e6500', '--elf', e500_programs['ppce500']],
     protocol: 'tap', suite: 'bare', timeout: 120)
