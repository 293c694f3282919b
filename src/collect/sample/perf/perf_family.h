/* Tells the process tree what perf records show: each new process, and each that the kernel takes the events from. */
#pragma once

#include "collect/os/process_tree.h"
#include "formats/perf_record.h"

struct perf_family {
    struct process_tree *tree;
    struct map names_by_pid; /* These processes have called exec, and have mapped no program yet. */
};

/* Takes all records but samples, in order of time. */
void perf_family_follow(struct perf_family *family, const struct perf_record *record);

void perf_family_free(struct perf_family *family);
