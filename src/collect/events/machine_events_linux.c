#include "collect/events/machine_events.h"

#include "base/file.h"
#include "collect/events/perf_open.h"
#include "collect/events/pmu.h"

#include <errno.h>

/* Opens a counter on hotasm itself, without enabling it. Returns 0 or an errno. */
static int try_encoding(const struct event_encoding *encoding)
{
    static const struct event event = {.modifiers.user = true, .is_hardware = true};
    struct perf_request request = perf_request_for(&event, encoding, true);
    int cpu = FIRST_PLACE;
    AUTO_CLOSE int fd = encoding_next_cpu(encoding, &cpu) ? perf_request_open(&request, 0, cpu, -1) : -ENODEV;
    return fd < 0 ? -fd : 0;
}

/* In Linux 6.1, Arm's driver refuses a generic event that names its PMU, and goes by the CPU instead. */
static bool refuses_pmu_type(const struct event_encoding *encoding, struct arena *arena)
{
    long long type = file_number(arena_format(arena, "/sys/bus/event_source/devices/%s/type", encoding->pmu), 0);
    struct event_encoding typed = {.config = {PERF_COUNT_HW_CPU_CYCLES | (uint64_t)type << PERF_PMU_TYPE_SHIFT}};
    return try_encoding(&typed) == ENOENT &&
           !try_encoding(&(struct event_encoding){.cpus = encoding->cpus, .needs_cpu = true});
}

static void fit_encoding(struct event_encoding *encoding, struct arena *arena)
{
    if (!refuses_pmu_type(encoding, arena))
        return;
    /* The members of a group must agree on the CPU, so this goes for raw events too. */
    encoding->needs_cpu = true;
    if (encoding->type == PERF_TYPE_HARDWARE || encoding->type == PERF_TYPE_HW_CACHE)
        encoding->config[0] &= UINT32_MAX;
}

static void fit_event(struct event *event, struct arena *arena)
{
    struct event_encoding kept[ENCODING_LIMIT];
    size_t count = 0;
    for (size_t i = 0; i < event->encoding_count; i++) {
        fit_encoding(&event->encodings[i], arena);
        if (!perf_failure_is_unsupported(try_encoding(&event->encodings[i])))
            kept[count++] = event->encodings[i];
    }
    /* If no core has it, the real attempt will say why. */
    if (!count || count == event->encoding_count)
        return;
    memcpy(event->encodings, kept, count * sizeof *kept);
    event->encoding_count = count;
    event->is_on_some_cores = true;
}

struct error *machine_events_add(struct event_set *set, const char *list)
{
    size_t first = set->all.count;
    TRY(event_set_add(set, list, "/sys"));
    for (size_t i = first; i < set->all.count; i++)
        if (set->all.items[i].encodings->cpus)
            fit_event(&set->all.items[i], &set->arena);
    return NULL;
}
