/* Takes over the files that agents create in a workspace's inbox. Anything may be there, so nothing is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `fd` is the callee's. The file no longer has a name. */
typedef void inbox_adopter(void *context, int fd);

void inbox_adopt(int inbox_fd, const char *suffix, size_t at_most, inbox_adopter *adopt, void *context);

/* The process that holds the file's lock, by its pid in our namespace; 0 if none does. */
uint32_t inbox_lock_holder(int fd);

struct agent_identity {
    uint32_t pid; /* In our namespace; 0 if that cannot be established. */
    bool shares_our_pids;
    int64_t clock_shift; /* Add this to its times to get ours. */
};

/* By the lock, which the kernel vouches for; else by the agent's own claim, if the file's owner may make it. */
struct agent_identity inbox_identify(int fd, uint64_t claimed_pid, uint64_t claimed_namespace);
