/*
 * To reach a frequency, most drivers start a hardware event at a period of 1, in each thread on each CPU, and raise it
 * from there. Those first samples weigh next to nothing, but would count as much as any other towards the estimates of
 * noise. So they are left out, and their weight goes to the thread's next sample.
 */
#pragma once

#include "base/map.h"
#include "collect/sample/perf/perf_setup.h"

/* All zeros is a start. */
struct light_samples {
    struct map carried_weights; /* These are by thread and event. */
    struct map usual_periods;   /* These are by event. */
};

/* Returns false for a sample that is to be left out. The period of any other may grow. */
bool light_samples_admit(struct light_samples *light, const struct sampled_event *event, struct sample *sample);

void light_samples_forget(struct light_samples *light, uint32_t tid, size_t event_count);

void light_samples_free(struct light_samples *light);
