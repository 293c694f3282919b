#include "collect/sample/perf/perf_intake.h"

#include "base/clock.h"

#include <pthread.h>

#define LONGEST_NAP (200 * MILLISECOND)

enum { SPILL_LIMIT = 64 << 20, SPILL_LIMIT_FOR_SWITCHES = 16 << 20, HELPER_STACK_SIZE = 256 << 10, NAPS_PER_FILL = 3 };

struct spill {
    struct buffer records;
    bool was_nearly_full;
};

struct perf_intake {
    struct perf_setup *setup;
    pthread_mutex_t lock;
    pthread_cond_t must_end;
    pthread_t helper;
    bool has_helper, is_ending;
    size_t spilled;
    VECTOR(struct spill) spills;
};

static void spill_rings(struct perf_intake *intake)
{
    for (size_t i = 0; i < intake->setup->buffers.count && intake->spilled < SPILL_LIMIT; i++) {
        struct perf_buffer *buffer = &intake->setup->buffers.items[i];
        if ((buffer->is_for_switch_samples && intake->spilled > SPILL_LIMIT_FOR_SWITCHES) ||
            perf_ring_used(&buffer->ring) <= buffer->ring.size / 4)
            continue;
        intake->spills.items[i].was_nearly_full |= perf_ring_is_nearly_full(&buffer->ring);
        intake->spilled +=
            perf_ring_take(&buffer->ring, intake->setup->stack_size, &intake->spills.items[i].records).size;
    }
}

static void *run_helper(void *context)
{
    struct perf_intake *intake = context;
    uint64_t nap = MIN(MAX(perf_setup_fill_time(intake->setup) / NAPS_PER_FILL, MILLISECOND), LONGEST_NAP);
    pthread_mutex_lock(&intake->lock);
    while (!intake->is_ending) {
        uint64_t until = clock_now() + nap;
        pthread_cond_timedwait(
            &intake->must_end, &intake->lock,
            &(struct timespec){.tv_sec = (time_t)(until / SECOND), .tv_nsec = (long)(until % SECOND)});
        spill_rings(intake);
    }
    pthread_mutex_unlock(&intake->lock);
    return NULL;
}

static void fit_spills(struct perf_intake *intake)
{
    while (intake->spills.count < intake->setup->buffers.count)
        vector_push(&intake->spills, {0});
}

struct perf_intake *perf_intake_start(struct perf_setup *setup)
{
    struct perf_intake *intake = memory_zeroed(1, sizeof *intake);
    *intake = (struct perf_intake){.setup = setup, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t by_our_clock;
    pthread_condattr_init(&by_our_clock);
    pthread_condattr_setclock(&by_our_clock, HOTASM_CLOCK);
    pthread_cond_init(&intake->must_end, &by_our_clock);
    pthread_condattr_destroy(&by_our_clock);
    fit_spills(intake);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_SIZE);
    /* It inherits a mask that blocks all signals. Without it, more samples may be lost, and are counted. */
    intake->has_helper = pthread_create(&intake->helper, &attributes, run_helper, intake) == 0;
    pthread_attr_destroy(&attributes);
    return intake;
}

struct bytes perf_intake_take(struct perf_intake *intake, size_t buffer_index, struct buffer *out,
                              bool *may_have_overflowed)
{
    struct spill *spill = &intake->spills.items[buffer_index];
    struct perf_ring *ring = &intake->setup->buffers.items[buffer_index].ring;
    size_t start = out->size;
    pthread_mutex_lock(&intake->lock);
    *may_have_overflowed |= spill->was_nearly_full || perf_ring_is_nearly_full(ring);
    buffer_add(out, spill->records.data, spill->records.size);
    intake->spilled -= spill->records.size;
    buffer_free(&spill->records);
    spill->was_nearly_full = false;
    perf_ring_take(ring, intake->setup->stack_size, out);
    pthread_mutex_unlock(&intake->lock);
    return (struct bytes){.data = out->size > start ? out->data + start : NULL, .size = out->size - start};
}

bool perf_intake_has_been_full(struct perf_intake *intake, size_t buffer_index)
{
    pthread_mutex_lock(&intake->lock);
    bool was_full = intake->spills.items[buffer_index].was_nearly_full ||
                    perf_ring_is_nearly_full(&intake->setup->buffers.items[buffer_index].ring);
    pthread_mutex_unlock(&intake->lock);
    return was_full;
}

void perf_intake_pause(struct perf_intake *intake)
{
    pthread_mutex_lock(&intake->lock);
}

void perf_intake_resume(struct perf_intake *intake)
{
    fit_spills(intake);
    pthread_mutex_unlock(&intake->lock);
}

void perf_intake_free(struct perf_intake *intake)
{
    if (!intake)
        return;
    pthread_mutex_lock(&intake->lock);
    intake->is_ending = true;
    pthread_cond_signal(&intake->must_end);
    pthread_mutex_unlock(&intake->lock);
    if (intake->has_helper)
        pthread_join(intake->helper, NULL);
    vector_each (spill, &intake->spills)
        buffer_free(&spill->records);
    vector_free(&intake->spills);
    free(intake);
}
