#define _GNU_SOURCE
#include "rings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __aarch64__
enum { PROGRAM_COUNTER_BIT = 32 };
#else
enum { PROGRAM_COUNTER_BIT = 8 };
#endif

enum { COLLISION_INTERVAL = 10, PERIODS_TO_A_LATE_INTERRUPT = 4 };

struct ring {
    struct perf_event_mmap_page *real, *shown;
    size_t size;
    struct event *owner;
    struct ring *next;
};

static struct ring *rings;

union record {
    struct perf_event_header header;
    uint64_t words[8192];
};

void *rings_add(struct event *owner, void *real, size_t size)
{
    void *shown = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!real || shown == MAP_FAILED)
        return shown;
    struct ring *ring = malloc(sizeof *ring);
    *ring = (struct ring){real, shown, size - (size_t)getpagesize(), owner, rings};
    rings = ring;
    return shown;
}

void *rings_remove(const void *shown)
{
    for (struct ring **link = &rings; *link; link = &(*link)->next) {
        struct ring *ring = *link;
        if (ring->shown == shown) {
            void *real = ring->real;
            *link = ring->next;
            free(ring);
            return real;
        }
    }
    return NULL;
}

static uint64_t *word_at(const struct ring *ring, struct perf_event_mmap_page *page, uint64_t position)
{
    return (uint64_t *)((char *)page + getpagesize() + (position & (ring->size - 1)));
}

static bool has_room(const struct ring *ring, size_t size)
{
    return ring->shown->data_head + size - __atomic_load_n(&ring->shown->data_tail, __ATOMIC_ACQUIRE) <= ring->size;
}

static void show(const struct ring *ring, const union record *record)
{
    uint64_t head = ring->shown->data_head;
    size_t size = record->header.size, to_end = ring->size - head % ring->size, first = size < to_end ? size : to_end;
    memcpy(word_at(ring, ring->shown, head), record, first);
    memcpy(word_at(ring, ring->shown, 0), (const char *)record + first, size - first);
    __atomic_store_n(&ring->shown->data_head, head + size, __ATOMIC_RELEASE);
}

static void fetch(const struct ring *ring, union record *record)
{
    uint64_t tail = ring->real->data_tail;
    record->words[0] = *word_at(ring, ring->real, tail);
    size_t size = record->header.size, to_end = ring->size - tail % ring->size, first = size < to_end ? size : to_end;
    memcpy(record, word_at(ring, ring->real, tail), first);
    memcpy((char *)record + first, word_at(ring, ring->real, 0), size - first);
}

/* Each is NULL if the sample lacks it. */
struct fields {
    uint64_t *address, *thread, *period, *program_counter;
};

static struct fields fields_of(union record *record, const struct perf_event_attr *attributes)
{
    uint64_t type = attributes->sample_type, *at = record->words + 1 + !!(type & PERF_SAMPLE_IDENTIFIER);
    struct fields fields = {0};
    fields.address = type & PERF_SAMPLE_IP ? at++ : NULL;
    fields.thread = type & PERF_SAMPLE_TID ? at++ : NULL;
    at += !!(type & PERF_SAMPLE_TIME);
    fields.period = type & PERF_SAMPLE_PERIOD ? at++ : NULL;
    at += type & PERF_SAMPLE_CALLCHAIN ? 1 + *at : 0;
    if (type & PERF_SAMPLE_REGS_USER && *at++)
        fields.program_counter =
            at + __builtin_popcountll(attributes->sample_regs_user & ((UINT64_C(1) << PROGRAM_COUNTER_BIT) - 1));
    return fields;
}

/*
 * PEBS and IBS replace the address, among the registers too, and leave the chain and the stack to the interrupt. Here
 * the address is that of the sample before, which is far older than on any machine.
 */
static void set_address(const struct machine *machine, struct event *event, struct fields fields)
{
    uint64_t address = driver_fixed_address(event), own = *fields.address;
    uint32_t thread = (uint32_t)(*fields.thread >> 32);
    if (!address && driver_is_precise(machine, event) && event->last_thread == thread)
        address = event->last_address;
    event->last_address = own;
    event->last_thread = thread;
    if (address)
        *fields.address = address;
    if (address && fields.program_counter)
        *fields.program_counter = address;
}

/* perf_event_alloc starts at a period of 1, and perf_adjust_period raises it. Only Intel's driver knows a better start.
 */
static void show_first_periods(const struct ring *ring, struct event *event, union record *record, struct fields fields)
{
    static const uint64_t periods[] = {1, 1, 1, 10, 250, 6500};
    uint32_t thread = (uint32_t)(*fields.thread >> 32), *started = &event->started_threads[thread % 256];
    uint64_t period = *fields.period;
    for (size_t i = 0; *started != thread && i < sizeof periods / sizeof *periods && periods[i] < period / 8; i++) {
        *fields.period = periods[i];
        if (has_room(ring, 2 * (size_t)record->header.size))
            show(ring, record);
    }
    *started = thread;
    *fields.period = period;
}

/* The sample must begin with its id, address, thread and time. */
static void turn_into_loss(union record *record)
{
    uint64_t id = record->words[1], thread = record->words[3], time = record->words[4];
    record->header = (struct perf_event_header){.type = PERF_RECORD_LOST_SAMPLES, .size = 5 * sizeof id};
    memcpy(record->words + 1, (uint64_t[]){1, thread, time, id}, 4 * sizeof id);
}

static void show_sample(const struct machine *machine, const struct ring *ring, struct event *all, union record *record)
{
    struct event *event = ring->owner;
    if (event->attributes.sample_type & PERF_SAMPLE_IDENTIFIER)
        for (event = all; event && event->id != record->words[1];)
            event = event->next;
    if (!event || (event->pmu && !driver_gives_samples(machine, event)))
        return;
    struct fields fields = fields_of(record, &event->attributes);
    double share = driver_running_share(machine, event, all), period = 0;
    if (event->pmu && fields.period) {
        /* An event that is rarer than the frequency has a period of 1, and fewer samples. */
        period = (double)*fields.period * driver_rate(event);
        share *= period < 1 ? period : 1;
        *fields.period = period < 1 ? 1 : (uint64_t)period;
    }
    /* The sample has the period that was set, however far the counter has run on. */
    if (event->pmu && machine->fault == FAULT_LATE_INTERRUPTS)
        share /= PERIODS_TO_A_LATE_INTERRUPT;
    if ((event->credit += share) < 1)
        return;
    event->credit -= 1;
    if (event->pmu && fields.thread && (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
        set_address(machine, event, fields);
    if (event->pmu && driver_is_exact(machine, event))
        record->header.misc |= PERF_RECORD_MISC_EXACT_IP;
    if (event->pmu && fields.thread && fields.period && machine->driver != DRIVER_INTEL)
        show_first_periods(ring, event, record, fields);
    if (fields.thread && ++event->samples % COLLISION_INTERVAL == 0 && driver_has_collisions(machine, event, all))
        turn_into_loss(record);
    show(ring, record);
}

void rings_feed(const struct machine *machine, struct event *all)
{
    static union record record;
    for (const struct ring *ring = rings; ring; ring = ring->next) {
        uint64_t head = __atomic_load_n(&ring->real->data_head, __ATOMIC_ACQUIRE);
        while (ring->real->data_tail < head) {
            fetch(ring, &record);
            size_t size = record.header.size;
            if (!has_room(ring, size))
                break;
            if (record.header.type == PERF_RECORD_SAMPLE)
                show_sample(machine, ring, all, &record);
            else
                show(ring, &record);
            __atomic_store_n(&ring->real->data_tail, ring->real->data_tail + size, __ATOMIC_RELEASE);
        }
    }
}
