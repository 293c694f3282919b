/* An executable mapping, as the system reports it. */
#pragma once

#include "base/bytes.h"

struct mapping_event {
    uint64_t time, address, size, file_offset;
    uint32_t pid;
    const char *path;
    /* These two tell the mapped file from another that has since taken its path. Either may be absent. */
    struct bytes build_id;
    uint64_t inode;
    uint64_t lateness; /* A mapping that was found by scanning the process counts from this long before `time`. */
};
