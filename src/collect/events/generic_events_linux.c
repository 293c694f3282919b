#include "collect/events/generic_events.h"

#include <linux/perf_event.h>
#include <strings.h>

#define HARDWARE(suffix) .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##suffix
#define SOFTWARE(suffix) .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##suffix

static const struct {
    const char *name, *alias;
    uint32_t type;
    uint64_t config;
} simple_events[] = {
    {.name = "cycles", .alias = "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {.name = "instructions", HARDWARE(INSTRUCTIONS)},
    {.name = "cache-references", HARDWARE(CACHE_REFERENCES)},
    {.name = "cache-misses", HARDWARE(CACHE_MISSES)},
    {.name = "branches", .alias = "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {.name = "branch-misses", HARDWARE(BRANCH_MISSES)},
    {.name = "bus-cycles", HARDWARE(BUS_CYCLES)},
    {.name = "stalled-cycles-frontend", .alias = "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {.name = "stalled-cycles-backend", .alias = "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {.name = "ref-cycles", HARDWARE(REF_CPU_CYCLES)},
    {.name = "cpu-clock", SOFTWARE(CPU_CLOCK)},
    {.name = "task-clock", SOFTWARE(TASK_CLOCK)},
    {.name = "page-faults", .alias = "faults", SOFTWARE(PAGE_FAULTS)},
    {.name = "context-switches", .alias = "cs", SOFTWARE(CONTEXT_SWITCHES)},
    {.name = "cpu-migrations", .alias = "migrations", SOFTWARE(CPU_MIGRATIONS)},
    {.name = "minor-faults", SOFTWARE(PAGE_FAULTS_MIN)},
    {.name = "major-faults", SOFTWARE(PAGE_FAULTS_MAJ)},
    {.name = "alignment-faults", SOFTWARE(ALIGNMENT_FAULTS)},
    {.name = "emulation-faults", SOFTWARE(EMULATION_FAULTS)},
    {.name = "cgroup-switches", SOFTWARE(CGROUP_SWITCHES)},
};

enum { SPELLING_LIMIT = 5, LOAD = 1, STORE = 2, PREFETCH = 4 };

struct cache_word {
    const char *spellings[SPELLING_LIMIT];
    int operations;
};

/* Each of these tables is in the kernel's order. The first spelling of a word is the one that is listed. */
static const struct cache_word caches[] = {
    {.spellings = {"L1-dcache", "l1-d", "l1d", "L1-data"}, .operations = LOAD | STORE | PREFETCH},
    {.spellings = {"L1-icache", "l1-i", "l1i", "L1-instruction"}, .operations = LOAD | PREFETCH},
    {.spellings = {"LLC", "L2"}, .operations = LOAD | STORE | PREFETCH},
    {.spellings = {"dTLB", "d-tlb", "Data-TLB"}, .operations = LOAD | STORE | PREFETCH},
    {.spellings = {"iTLB", "i-tlb", "Instruction-TLB"}, .operations = LOAD},
    {.spellings = {"branch", "bpu", "btb", "bpc"}, .operations = LOAD},
    {.spellings = {"node"}, .operations = LOAD | STORE | PREFETCH},
};
static const struct cache_word operations[] = {
    {.spellings = {"loads", "load", "read"}},
    {.spellings = {"stores", "store", "write"}},
    {.spellings = {"prefetches", "prefetch", "speculative-read", "speculative-load"}}};
static const struct cache_word results[] = {{.spellings = {"refs", "Reference", "ops", "access"}},
                                            {.spellings = {"misses", "miss"}}};

/* Steps over one of the words and the dash after it. Returns the word's number, or -1 if there is none. */
static int take_word(const char **text, const struct cache_word *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < SPELLING_LIMIT && words[i].spellings[j]; j++) {
            size_t length = strlen(words[i].spellings[j]);
            const char *rest = strncasecmp(*text, words[i].spellings[j], length) == 0 ? *text + length : NULL;
            if (rest && (!*rest || (*rest == '-' && rest[1]))) {
                *text = rest + (*rest == '-');
                return (int)i;
            }
        }
    }
    return -1;
}

static bool find_cache_event(const char *name, struct event_encoding *encoding)
{
    int cache = take_word(&name, caches, COUNT_OF(caches));
    int operation = take_word(&name, operations, COUNT_OF(operations));
    int result = take_word(&name, results, COUNT_OF(results));
    if (operation < 0)
        operation = take_word(&name, operations, COUNT_OF(operations));
    operation = MAX(operation, 0);
    if (cache < 0 || *name || !(caches[cache].operations & 1 << operation))
        return false;
    *encoding = (struct event_encoding){.type = PERF_TYPE_HW_CACHE,
                                        .config = {(uint64_t)(cache | operation << 8 | MAX(result, 0) << 16)}};
    return true;
}

bool generic_event_find(const char *name, struct event_encoding *encoding)
{
    for (size_t i = 0; i < COUNT_OF(simple_events); i++) {
        if (strcasecmp(name, simple_events[i].name) == 0 ||
            (simple_events[i].alias && strcasecmp(name, simple_events[i].alias) == 0)) {
            *encoding = (struct event_encoding){.type = simple_events[i].type, .config = {simple_events[i].config}};
            return true;
        }
    }
    return find_cache_event(name, encoding);
}

void generic_events_visit(event_name_visitor *visit, void *context)
{
    for (size_t i = 0; i < COUNT_OF(simple_events); i++)
        visit(context, simple_events[i].name, simple_events[i].alias,
              simple_events[i].type == PERF_TYPE_SOFTWARE ? EVENT_KIND_SOFTWARE : EVENT_KIND_HARDWARE);
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        for (size_t j = 0; j < COUNT_OF(operations); j++) {
            if (!(caches[i].operations & 1 << j))
                continue;
            AUTO_FREE char *accesses = string_format("%s-%s", caches[i].spellings[0], operations[j].spellings[0]);
            AUTO_FREE char *misses = string_format("%s-%s-misses", caches[i].spellings[0], operations[j].spellings[1]);
            visit(context, accesses, NULL, EVENT_KIND_CACHE);
            visit(context, misses, NULL, EVENT_KIND_CACHE);
        }
    }
}
