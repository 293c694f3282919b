/* Where HotSpot's attach socket is, and who is at its other end. Each platform has one file. */
#pragma once

#include "collect/os/process.h"

#include <sys/stat.h>
#include <sys/un.h>

/* The folder of its socket and its counters, or -1. */
int jvm_socket_open_folder(const struct process_status *jvm);

/* Follows no link. Returns a descriptor to keep for as long as `address` is used, or -1. */
int jvm_socket_find(int folder_fd, const char *name, const struct process_status *jvm, struct stat *status,
                    struct sockaddr_un *address);

/* 0 if that is not known. */
pid_t jvm_socket_peer(int socket_fd);
