/* Facts about this machine and this installation. What is not in host.c is in each platform's files. */
#pragma once

#include "recording/writer.h"

#include <signal.h>

/*
 * These return hotasm's path, with links resolved, and the processor's name, or NULL if the system does not say. The
 * caller frees them.
 */
char *host_program_path(void);
char *host_processor(void);

/*
 * Returns the path of an installed file, which the caller frees. `folder` lies beside hotasm's bin, as "lib/hotasm"
 * does.
 */
NEVER_NULL char *host_installed_path(const char *folder, const char *name);

/* Tells whether a folder's file system lets programs load code from it. */
bool host_may_execute_in(int folder_fd);

/* What this user may still add to a file system. Each is UINT64_MAX if it has no limit, or does not tell. */
struct disk_room {
    uint64_t bytes, files;
};

struct disk_room host_disk_room(int fd);

/* Returns the inode number of our pid namespace, or 0 if there is none. */
uint64_t host_pid_namespace(void);

/* Gives back the disk space of a file's first `size` bytes, where the file system can. */
void host_discard_front(int fd, uint64_t size);

/* Writes the architecture, the system, the processor and its caches as properties. */
void host_describe(struct writer *writer);

/*
 * Tells whether a process sent the signal, as kill does, and not a terminal or the kernel. It may be called in a signal
 * handler.
 */
bool host_signal_is_from_process(const siginfo_t *info);

/* Sends a signal with a value, as sigqueue does where the system has that. */
void host_queue_signal(pid_t pid, int number, union sigval value);

/* Keeps the system from handing our core dump to a program, which RLIMIT_CORE does not prevent. */
void host_forbid_core_dump(void);

/* Returns false only if this process is known to have no fcntl lock on the descriptor's file. */
bool host_may_hold_record_lock(int fd);

/* Returns how long a VM's host has kept its CPUs from running, in all, or 0 if that is not known. */
uint64_t host_stolen_time(void);

/* The rest is for counting, and so for Linux only. */

/* Returns a descriptor that becomes readable when a file in the folder changes, or -1. Read it to wait again. */
int host_watch_folder(const char *path);

/* Asks the scheduler to run us as soon as we wake. Programs that we start do not inherit this. */
void host_ask_for_quick_wakeups(void);
