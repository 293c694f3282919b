/* Follows the spools that agents create in a workspace's inbox, and passes what they say to capture. */
#pragma once

#include "base/vector.h"
#include "capture/capture.h"
#include "collect/jit/followed_jvms.h"
#include "collect/program/inbox.h"

/* Set `inbox_fd`, `writer`, `capture` and `jvms`, and leave the rest zero. */
struct spools {
    int inbox_fd;
    struct writer *writer;
    struct capture *capture;
    struct followed_jvms *jvms;
    struct inbox_watch watch;
    VECTOR(struct spool *) open; /* A spool stays open while its process runs, and until it is read to the end. */
};

/* Finds new spools, and reads what the agents have written, without delivering it. */
void spools_read(struct spools *spools);

/* Delivers what has been read of one process's spools, up to a time. Returns true if there was any. */
bool spools_deliver(struct spools *spools, uint32_t pid, uint64_t until);

/* Delivers what the agents wrote up to `horizon`. */
void spools_drain(struct spools *spools, uint64_t horizon);

void spools_close(struct spools *spools);
