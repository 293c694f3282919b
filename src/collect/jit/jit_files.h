/* Finds the jitdumps and perf maps of a run's processes, and passes what they say to capture. */
#pragma once

#include "capture/capture.h"
#include "collect/program/launch.h"

struct jit_files;

/* Becomes capture's observer. `plan` is empty when the program was running already. */
NEVER_NULL struct jit_files *jit_files_new(const struct launch_plan *plan, int inbox_fd, struct writer *writer,
                                           struct capture *capture);

void jit_files_drain(struct jit_files *files, uint64_t horizon);
void jit_files_finish(struct jit_files *files);

/* Deletes what is left of the files that we caused. It uses neither the writer nor capture. */
void jit_files_free(struct jit_files *files);
