/* The performance monitoring units that sysfs describes, with their terms and named events. */
#pragma once

#include "collect/events/event.h"

struct pmu {
    const char *name, *folder;
    uint32_t type;
    const char *cpus;      /* This is set for a PMU that only some cores have. */
    unsigned most_precise; /* This is the highest precise_ip that it honours. */
};

typedef VECTOR(struct pmu) pmu_list;
typedef VECTOR(const char *) name_list;

/* Appends the machine's PMUs in order of name, with their strings in the arena. */
void pmu_list_read(const char *sysfs, struct arena *arena, pmu_list *pmus);

/* Appends, in order, the names in one of the PMU's folders. `kind` is "events" or "format". */
void pmu_names(const struct pmu *pmu, const char *kind, struct arena *arena, name_list *names);

/* Returns the PMU's own spelling of an event, whatever the case of `name`, or NULL if it has no such event. */
const char *pmu_find_event(const struct pmu *pmu, const char *name, struct arena *arena);

/* Sets the bits of a term, which may also be config, config1, config2, a raw code, or a named event. */
struct error *pmu_apply_term(const struct pmu *pmu, struct event_term term, struct arena *arena,
                             struct event_encoding *encoding);

/* Parses a term's value, which is decimal, or hexadecimal after 0x. A term without a value is 1. */
struct error *event_term_number(struct event_term term, uint64_t *number);

/* Parses a raw code, such as "r1a8" or "r0x1a8". Returns false for any other name. */
bool raw_code_parse(const char *name, uint64_t *code);

/*
 * Steps through the values of `cpu` with which an event must be opened to follow a thread everywhere. That is -1 alone,
 * unless the encoding needs a CPU. Start with *cpu at FIRST_PLACE.
 */
bool encoding_next_cpu(const struct event_encoding *encoding, int *cpu);
enum { FIRST_PLACE = -2 };

/* Tells whether a list such as "0-7,16" has this number. */
bool cpu_list_has(const char *list, int cpu);
