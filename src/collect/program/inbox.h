/* Takes over the files that agents create in a workspace's inbox. Anything may be there, so nothing is trusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Opens and unlinks a regular file. Returns its descriptor, or -1. */
int inbox_take(int inbox_fd, const char *name);

/* All zeros is a watch that has seen nothing. */
struct inbox_watch {
    uint64_t stamp;            /* This is the folder's time of change, by its file system's clock. */
    uint64_t seen_at, told_at; /* The stamp was first seen at one time, and the answer was last yes at the other. */
};

/* Tells whether the inbox is worth reading again. This costs far less than reading it. */
bool inbox_may_have_changed(int inbox_fd, struct inbox_watch *watch);

/* Receives a file that no longer has a name, and takes over `fd`. */
typedef void inbox_adopter(void *context, int fd);

/* Unlinks up to `at_most` regular files whose names end in `suffix`, and passes each to `adopt`. */
void inbox_adopt(int inbox_fd, const char *suffix, size_t at_most, inbox_adopter *adopt, void *context);

/* Returns the pid, in our namespace, of the process that holds the file's lock, or 0 if none does. */
uint32_t inbox_lock_holder(int fd);

struct agent_identity {
    uint32_t pid; /* This is the pid in our namespace, or 0 if that cannot be established. */
    bool shares_our_pids;
    int64_t clock_shift; /* Add this to its times to get ours. */
};

/*
 * Identifies the agent behind a file by the lock, which the kernel vouches for. Without a lock, the agent's own claim
 * counts, if the file's owner may make it.
 */
struct agent_identity inbox_identify(int fd, uint64_t claimed_pid, uint64_t claimed_namespace);
