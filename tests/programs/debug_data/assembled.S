    .text
    .globl assembled
    .type assembled, %function
assembled:
#ifdef __aarch64__
    add x0, x0, 1
    lsl x0, x0, 2
#else
    lea 1(%rdi), %rax
    shl $2, %rax
#endif
    ret
    .size assembled, . - assembled

    .section .note.GNU-stack, "", %progbits
