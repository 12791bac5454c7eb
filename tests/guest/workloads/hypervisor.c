/*
 * Run a small KVM guest, which loops at EL1 and at EL0 and exits after each.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define RAM_SIZE 0x10000
#define EXITS 20

/* It starts at address 0, with its vectors there. 0x20000 is not RAM. */
extern const char guest[], guest_end[];
__asm__(".pushsection .rodata\n"
        ".globl guest, guest_end\n"
        ".balign 0x800\n"
        "guest:  msr vbar_el1, xzr\n"
        "        mov x1, 0x20000\n"
        "1:      bl 3f\n"
        "        adr x0, 2f\n"
        "        msr elr_el1, x0\n"
        "        msr spsr_el1, xzr\n"
        "        eret\n"
        "2:      bl 3f\n"
        "        svc 0\n"
        "3:      mov x0, 1000\n"
        "4:      subs x0, x0, 1\n"
        "        b.ne 4b\n"
        "        str w0, [x1]\n"
        "        ret\n"
        ".balign 0x400\n"
        "        b 1b\n"
        "guest_end:\n"
        ".popsection\n");

static int must(int result, const char *what)
{
    if (result < 0) {
        err(EXIT_FAILURE, "%s", what);
    }
    return result;
}

#define control(fd, request, argument)                                         \
    must(ioctl(fd, request, argument), #request)

int main(void)
{
    int kvm = must(open("/dev/kvm", O_RDWR), "/dev/kvm");
    int vm = control(kvm, KVM_CREATE_VM, 0);
    int cpu = control(vm, KVM_CREATE_VCPU, 0);
    char *ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE,
                     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct kvm_run *run = mmap(NULL, control(kvm, KVM_GET_VCPU_MMAP_SIZE, 0),
                               PROT_READ | PROT_WRITE, MAP_SHARED, cpu, 0);
    struct kvm_userspace_memory_region region = {
        .memory_size = RAM_SIZE,
        .userspace_addr = (uintptr_t)ram,
    };
    struct kvm_vcpu_init init;

    memcpy(ram, guest, guest_end - guest);
    control(vm, KVM_SET_USER_MEMORY_REGION, &region);
    control(vm, KVM_ARM_PREFERRED_TARGET, &init);
    control(cpu, KVM_ARM_VCPU_INIT, &init);
    for (int i = 0; i < EXITS; i++) {
        control(cpu, KVM_RUN, 0);
        if (run->exit_reason != KVM_EXIT_MMIO) {
            errx(EXIT_FAILURE, "the guest exited for %u", run->exit_reason);
        }
    }
    return EXIT_SUCCESS;
}
