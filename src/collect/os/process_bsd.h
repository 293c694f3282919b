/* What the process readers of macOS and FreeBSD share. Both kernels describe a process by a struct kinfo_proc. */
#pragma once

#include "collect/os/process.h"

/* Fills in the system's own struct kinfo_proc, which has this size. Returns false if there is no such process. */
bool process_read_kinfo(pid_t pid, void *process, size_t size);

/* Each of the two systems defines the rest, since the fields of kinfo_proc have other names on each. */

struct kinfo_fields {
    pid_t pid, parent_pid;
    uid_t user;
    gid_t group;
    uint64_t caught_signals;
    bool is_stopped, is_zombie;
};

/* Returns false if there is no such process. */
bool process_read_kinfo_fields(pid_t pid, struct kinfo_fields *fields);

/* Reads the clock that process_birth is on. */
uint64_t process_birth_clock(void);
