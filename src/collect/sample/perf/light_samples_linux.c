#include "collect/sample/perf/light_samples.h"

#include "recording/event_traits.h"

/* A light sample has less than this part of the usual period, which is a mean of about so many samples. */
enum { LIGHT_DIVISOR = 32, MEAN_LENGTH = 16 };
/* Before there is a usual period, an event that all code causes is taken to come this often a second. */
enum { ASSUMED_RATE = 500000000 };

bool light_samples_admit(struct light_samples *light, const struct sampled_event *event, struct sample *sample)
{
    const struct perf_event_attr *attributes = &event->request.attributes;
    if (!event->request.event->is_hardware || !attributes->freq)
        return true;
    uint64_t usual = map_get(&light->usual_periods, sample->event, 0);
    if (!usual && !attributes->exclude_user && event_always_occurs(event->request.event->name))
        usual = ASSUMED_RATE / MAX(attributes->sample_freq, 1);
    sample->period += map_get(&light->carried_weights, sample->tid, sample->event);
    bool is_light = sample->period < usual / LIGHT_DIVISOR;
    map_set(&light->carried_weights, sample->tid, sample->event, is_light ? sample->period : 0);
    if (!is_light)
        map_set(&light->usual_periods, sample->event, 0,
                MAX(usual - (usual + MEAN_LENGTH - 1) / MEAN_LENGTH + sample->period / MEAN_LENGTH, 1));
    return !is_light;
}

void light_samples_forget(struct light_samples *light, uint32_t tid, size_t event_count)
{
    for (size_t i = 0; i < event_count; i++)
        map_set(&light->carried_weights, tid, i, 0);
}

void light_samples_free(struct light_samples *light)
{
    map_free(&light->carried_weights);
    map_free(&light->usual_periods);
}
