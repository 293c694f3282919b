/* Follows the compilers' decisions in each of a run's JVMs, and writes them when it has ended or the run has. */
#pragma once

#include "collect/jit/jvm_decisions.h"
#include "formats/spool.h"

/* All zeros is closed. */
struct followed_jvms {
    int inbox_fd;
    struct writer *writer;
    struct map by_pid;
};

/* The struct must not move afterwards. */
void followed_jvms_open(struct followed_jvms *jvms, int inbox_fd, struct writer *writer);

/* Takes each entry of an agent's spool. */
void followed_jvms_add(struct followed_jvms *jvms, uint32_t pid, const struct spool_entry *entry);

/* Says that an agent will write no more. */
void followed_jvms_end(struct followed_jvms *jvms, uint32_t pid);

/* Reads the logs. All samples up to `horizon` have been stored. */
void followed_jvms_drain(struct followed_jvms *jvms, uint64_t horizon);

/* Writes all that is still held. */
void followed_jvms_finish(struct followed_jvms *jvms);

/* This does not use the writer. */
void followed_jvms_close(struct followed_jvms *jvms);
