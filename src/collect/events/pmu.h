/* The performance monitoring units that sysfs describes, with their terms and named events. */
#pragma once

#include "collect/events/event.h"

struct pmu {
    const char *name, *folder;
    uint32_t type;
    const char *cpus; /* Set for a PMU that only some cores have. */
};

typedef VECTOR(struct pmu) pmu_list;
typedef VECTOR(const char *) name_list;

/* In order of name. */
void pmu_list_read(const char *sysfs, struct arena *arena, pmu_list *pmus);

/* `kind` is "events" or "format". In order of name. */
void pmu_names(const struct pmu *pmu, const char *kind, struct arena *arena, name_list *names);

/* Its own spelling of an event that it has, whatever the case of `name`; else NULL. */
const char *pmu_find_event(const struct pmu *pmu, const char *name, struct arena *arena);

/* Sets the bits of a term, which may also be config, config1, config2, a raw code, or a named event. */
struct error *pmu_apply_term(const struct pmu *pmu, struct event_term term, struct arena *arena,
                             struct event_encoding *encoding);

/* Decimal, or hexadecimal after 0x. A term without a value is 1. */
struct error *event_term_number(struct event_term term, uint64_t *number);

/* "r1a8" and "r0x1a8". */
bool raw_code_parse(const char *name, uint64_t *code);

/* Whether a list such as "0-7,16" has this number. */
bool cpu_list_has(const char *list, int cpu);
