/*
 * Linux's system calls, made without the C library. They leave errno alone, are no points of cancellation, and pass no
 * sanitizer's or other library's hooks, so they are safe wherever a thread was interrupted.
 */
#pragma once

#include <sys/syscall.h>
#include <time.h>

/* Takes a call's name and up to six arguments of any scalar type. Returns its result, or minus its errno. */
#define KERNEL(...) KERNEL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(name, a, b, c, d, e, f, ...)                                                                     \
    kernel_call(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
#ifdef __aarch64__
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b, x2 __asm__("x2") = c,
                     x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#else
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#endif
}

/* This is a preload_system_call. */
static inline long kernel_call_with_four(long number, long a, long b, long c, long d)
{
    return kernel_call(number, a, b, c, d, 0, 0);
}

static inline void kernel_sleep(long nanoseconds)
{
    KERNEL(nanosleep, &(struct timespec){.tv_nsec = nanoseconds});
}
