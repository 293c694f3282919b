/* Only room, into which the oracle writes random instructions and their data. Link it with -N. */
    .globl _start
    .balign 16
_start:
    .space 4194304
