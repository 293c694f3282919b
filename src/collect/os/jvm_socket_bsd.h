/* What the attach socket code that macOS and FreeBSD share needs from each of them. */
#pragma once

#include "collect/os/jvm_socket.h"

/* Returns the folder in which a JVM of this user keeps its attach socket and its counters. The caller frees it. */
NEVER_NULL char *jvm_socket_folder_path(uid_t user);
