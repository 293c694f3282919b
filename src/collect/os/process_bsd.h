/* What the files that macOS and FreeBSD share need from each of them. */
#pragma once

#include "collect/os/process.h"

/* The folder in which a JVM of this user keeps its attach socket and its counters. */
NEVER_NULL char *process_jvm_folder(uid_t user);
