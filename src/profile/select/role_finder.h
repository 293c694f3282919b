/* Finds what the thread of a sample was working for at that time. */
#pragma once

#include "profile/load/thread_history.h"
#include "profile/model/code.h"
#include "profile/model/thread_role.h"
#include "recording/samples.h"

/* Set the first two, and leave the rest as zeros. */
struct role_finder {
    const struct loaded_recording *recording;
    const thread_history *threads;
    const struct thread_names *last_names;
    enum thread_role last_role;
    VECTOR(struct activity_record) pauses; /* They are in order of process, then end. */
    bool has_pauses;
};

/* Generated code is the program's on whichever thread it runs. HotSpot's VM thread collects while a pause lasts. */
enum thread_role role_finder_find(struct role_finder *finder, const struct sample *sample, const struct code *code);

void role_finder_free(struct role_finder *finder);
