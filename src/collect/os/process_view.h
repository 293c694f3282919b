/*
 * A profiled process's files, as it sees them. It may be another user's and hostile, so no symbolic link is followed,
 * and only regular files that its user owns are read or deleted.
 */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/stat.h>

struct process_view {
    uint32_t pid, own_pid; /* These are its ids in our pid namespace and in its own. */
    uint32_t parent_pid;
    bool was_seen; /* If this is false, the process had ended before we looked, and the rest is the caller's guess. */
    int root_fd;
    uid_t user, first_user; /* A server may create its files, then drop root. */
    uint64_t started;       /* This is no later than the time at which the process really started. */
};

/* Looks at a process. If it has ended, `likely_user` and `earliest_start` stand in for what cannot be read. */
void process_view_open(struct process_view *view, uint32_t pid, uid_t likely_user, uint64_t earliest_start);

/* Looks again, since a process may change its user and its root. */
void process_view_refresh(struct process_view *view);

/*
 * Returns a descriptor, or -1 and errno: EPERM for a file that the rules above refuse, and ESTALE for one that an
 * earlier process with the same pid left.
 */
int process_view_open_file(struct process_view *view, const char *path);

/*
 * Opens a file that the process has mapped, even one that was deleted and is still open. `inode` is 0 if it is not
 * known.
 */
int process_view_open_mapped(struct process_view *view, const char *path, uint64_t inode);

/* Deletes a file, but only one that process_view_open_file would open. Returns false if nothing was deleted. */
bool process_view_delete(struct process_view *view, const char *path);

/* Appends its arguments and environment, with spaces between them. Returns false if they cannot be read. */
bool process_view_read_command(const struct process_view *view, struct buffer *text);

void process_view_close(struct process_view *view);
