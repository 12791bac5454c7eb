# SPDX-License-Identifier: GPL-2.0-or-later
#
# What "meson install" adds to the programs and the library.

install_symlink('sightline', install_dir: get_option('bindir'),
                pointing_to: '..' / home / 'harness/sightline')

foreach target : ['aarch64', 'ppc', 'ppc64']
  name = 'qemu-system-' + target
  custom_target(name, output: name, build_always_stale: true,
                command: ['strip', '-o', '@OUTPUT@', qemu_build / name],
                install: true, install_dir: home / 'qemu')
endforeach

# Guests are made on first use. The e500's init is compiled then too.
source = home / 'source'
install_subdir('../kernel-drivers', install_dir: source)
install_subdir('../harness/init', install_dir: source / 'harness')
install_data('../harness/wire.h', install_dir: source / 'harness')
install_subdir('../scripts/lib', install_dir: source / 'scripts')
install_data('../scripts/arm-guest', '../scripts/e500-guest',
             install_dir: source / 'scripts')

doc = get_option('datadir') / 'doc/sightline'
install_subdir('../docs', install_dir: doc)
install_data('../README.md', install_dir: doc)
install_data('../LICENSE', rename: 'copyright', install_dir: doc)
install_data('completion.bash', rename: 'sightline',
             install_dir: get_option('datadir') / 'bash-completion/completions')
custom_target(output: 'sightline.1', input: 'sightline.1.in', capture: true,
              command: [find_program('manual-page'), sightline, '@INPUT@'],
              install: true, install_dir: get_option('mandir') / 'man1')
