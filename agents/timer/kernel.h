/* The system calls that several parts of the timer agent make. */
#pragma once

#include "formats/preload_layout.h"
#include "preload/system_call.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>

static inline uint64_t kernel_clock(void)
{
    struct timespec now = {0};
    KERNEL(clock_gettime, HOTASM_CLOCK, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* Changes the thread's signal mask as sigprocmask does, and returns the old one. Bit n - 1 stands for signal n. */
static inline uint64_t kernel_mask_signals(int how, uint64_t signals)
{
    uint64_t old = 0;
    KERNEL(rt_sigprocmask, how, &signals, &old, sizeof signals);
    return old;
}
