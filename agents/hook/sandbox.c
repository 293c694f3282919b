#include "hook/sandbox.h"

#include "preload/seccomp.h"

#include <stdatomic.h>
#include <sys/syscall.h>

/* A test holds this list against what the hook does when a program starts another. */
static const uint32_t hook_calls[] = {
    SYS_close,
    SYS_faccessat,
    SYS_flock,
    SYS_mmap,
    SYS_munmap,
    SYS_openat,
    SYS_newfstatat,
    SYS_statfs,
    SYS_pread64,
#ifdef __x86_64__
    /* The next loader makes one of these, by its version, when it expands $PLATFORM. */
    SYS_readlink,
    SYS_readlinkat,
#endif
};

static atomic_bool has_withdrawn;

bool sandbox_would_forbid_hook(long number, long a, long b, long c)
{
    return seccomp_would_forbid(number, a, b, c, hook_calls, sizeof hook_calls / sizeof *hook_calls);
}

void sandbox_withdraw_hook(void)
{
    has_withdrawn = true;
}

bool sandbox_forbids_hook(void)
{
    return has_withdrawn;
}
