/* Facts about this machine and this installation. Each platform has one file. */
#pragma once

#include "recording/writer.h"

/* `folder` is one beside hotasm's bin, such as "lib/hotasm". */
NEVER_NULL char *host_installed_path(const char *folder, const char *name);

bool host_may_execute_in(int folder_fd);

/* The inode number of our pid namespace, or 0. */
uint64_t host_pid_namespace(void);

/* Gives back the disk space of a file's first `size` bytes, where the file system can. */
void host_discard_front(int fd, uint64_t size);

/* A descriptor that is readable after the file has been written to, or -1. Read it to wait again. */
int host_watch_file(const char *path);

/* Asks the scheduler to run us as soon as we wake. Programs that we start do not inherit this. */
void host_ask_for_quick_wakeups(void);

/* Writes the architecture, the system and the processor as properties. */
void host_describe(struct writer *writer);
