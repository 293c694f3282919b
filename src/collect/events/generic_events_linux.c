#include "collect/events/generic_events.h"

#include <linux/perf_event.h>
#include <strings.h>

#define HARDWARE(suffix) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##suffix
#define SOFTWARE(suffix) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##suffix

static const struct {
    const char *name, *alias;
    uint32_t type;
    uint64_t config;
} simple_events[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES)},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS)},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES)},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES)},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES)},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES)},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK)},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK)},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS)},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES)},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS)},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN)},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ)},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS)},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS)},
    {"cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES)},
};

enum { SPELLING_LIMIT = 5, LOAD = 1, STORE = 2, PREFETCH = 4 };

struct cache_word {
    const char *spellings[SPELLING_LIMIT];
    int operations;
};

/* Each of these tables is in the kernel's order. The first spelling of a word is the one that is listed. */
static const struct cache_word caches[] = {
    {{"L1-dcache", "l1-d", "l1d", "L1-data"}, LOAD | STORE | PREFETCH},
    {{"L1-icache", "l1-i", "l1i", "L1-instruction"}, LOAD | PREFETCH},
    {{"LLC", "L2"}, LOAD | STORE | PREFETCH},
    {{"dTLB", "d-tlb", "Data-TLB"}, LOAD | STORE | PREFETCH},
    {{"iTLB", "i-tlb", "Instruction-TLB"}, LOAD},
    {{"branch", "bpu", "btb", "bpc"}, LOAD},
    {{"node"}, LOAD | STORE | PREFETCH},
};
static const struct cache_word operations[] = {{{"loads", "load", "read"}},
                                               {{"stores", "store", "write"}},
                                               {{"prefetches", "prefetch", "speculative-read", "speculative-load"}}};
static const struct cache_word results[] = {{{"refs", "Reference", "ops", "access"}}, {{"misses", "miss"}}};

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
    *encoding =
        (struct event_encoding){PERF_TYPE_HW_CACHE, {(uint64_t)(cache | operation << 8 | MAX(result, 0) << 16)}};
    return true;
}

bool generic_event_find(const char *name, struct event_encoding *encoding)
{
    for (size_t i = 0; i < COUNT_OF(simple_events); i++) {
        if (strcasecmp(name, simple_events[i].name) == 0 ||
            (simple_events[i].alias && strcasecmp(name, simple_events[i].alias) == 0)) {
            *encoding = (struct event_encoding){simple_events[i].type, {simple_events[i].config}};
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
