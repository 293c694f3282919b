/* Asks the kernel of macOS or FreeBSD. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <sys/types.h>

#include <sys/sysctl.h>

struct sysctl_name {
    int parts[4];
    unsigned count;
};

#define SYSCTL_NAME(...) ((struct sysctl_name){.parts = {__VA_ARGS__}, .count = COUNT_OF(((int[]){__VA_ARGS__}))})

/* Appends a reply of any size. */
bool sysctl_read(struct sysctl_name name, struct buffer *reply);

bool sysctl_read_exactly(struct sysctl_name name, void *reply, size_t size);
