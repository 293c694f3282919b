/* An executable mapping, as the system reports it. */
#pragma once

#include "base/bytes.h"

struct mapping_event {
    uint64_t time, address, size, file_offset;
    uint32_t pid;
    const char *path;
    /* What tells the mapped file from another that has since taken its path. Either may be absent. */
    struct bytes build_id;
    uint64_t inode;
    uint64_t lateness; /* For one that was found by looking: how long before `time` it counts from. */
};
