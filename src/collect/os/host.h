/* Facts about this machine and this installation. What is not in host.c is in each platform's files. */
#pragma once

#include "recording/writer.h"

#include <signal.h>

/* With links resolved. These two give NULL if the system does not say. */
char *host_program_path(void);
char *host_processor(void);

/* `folder` is one beside hotasm's bin, such as "lib/hotasm". */
NEVER_NULL char *host_installed_path(const char *folder, const char *name);

bool host_may_execute_in(int folder_fd);

/* The inode number of our pid namespace, or 0. */
uint64_t host_pid_namespace(void);

/* Gives back the disk space of a file's first `size` bytes, where the file system can. */
void host_discard_front(int fd, uint64_t size);

/* Writes the architecture, the system and the processor as properties. */
void host_describe(struct writer *writer);

/* As by kill, and not from a terminal or the kernel. It may be called in a signal handler. */
bool host_signal_is_from_process(const siginfo_t *info);

/* The rest is for counting, and so for Linux only. */

/* A descriptor that is readable after the file has been written to, or -1. Read it to wait again. */
int host_watch_file(const char *path);

/* Asks the scheduler to run us as soon as we wake. Programs that we start do not inherit this. */
void host_ask_for_quick_wakeups(void);
