/* Follows everything in which a run's runtimes describe their generated code: spools, jitdumps and perf maps. */
#pragma once

#include "capture/capture.h"
#include "collect/program/launch.h"
#include "collect/program/workspace.h"

struct code_followers;

/* The caller frees the result. `plan` is empty when the program was running already. */
NEVER_NULL struct code_followers *code_followers_new(const struct workspace *workspace, const struct launch_plan *plan,
                                                     struct writer *writer, struct capture *capture);

/* Reads ahead what agents have written, so that the next samples' stacks can be walked through it. */
void code_followers_read(struct code_followers *followers);

/* Delivers some of that. It is the function of a struct code_describer. */
bool code_followers_describe(void *followers, uint32_t pid, uint64_t until);

/* These deliver to capture what was described up to `horizon`. The samples up to then have been delivered. */
void code_followers_drain_agents(struct code_followers *followers, uint64_t horizon);
void code_followers_drain_files(struct code_followers *followers, uint64_t horizon);

/* Returns true while a process that describes its code is still running. */
bool code_followers_are_live(const struct code_followers *followers);

/* Delivers what had to wait for the end. Call it after the last drain. */
void code_followers_finish(struct code_followers *followers);

/* Call this when the program has ended. It uses neither the writer nor capture, which are gone by then. */
void code_followers_free(struct code_followers *followers);
