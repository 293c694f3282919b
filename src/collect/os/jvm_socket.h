/* Where HotSpot's attach socket is, and who is at its other end. Each platform has one file. */
#pragma once

#include "collect/os/process.h"

#include <sys/stat.h>
#include <sys/un.h>

/* Opens the folder of a JVM's socket and counters. Returns a descriptor that the caller closes, or -1. */
int jvm_socket_open_folder(const struct process_status *jvm);

/* Finds the socket without following a link. Returns a descriptor to keep for as long as `address` is used, or -1. */
int jvm_socket_find(int folder_fd, const char *name, const struct process_status *jvm, struct stat *status,
                    struct sockaddr_un *address);

/* Returns the pid of the process at the other end, or 0 if that is not known. */
pid_t jvm_socket_peer(int socket_fd);
