#include "collect/events/pmu_trial.h"

#include "base/clock.h"
#include "base/file.h"
#include "collect/events/machine_events.h"
#include "collect/events/perf_open.h"
#include "collect/events/perf_ring.h"
#include "collect/events/pmu.h"

#include <errno.h>
#include <unistd.h>

/* These are of CPU time, so a busy machine makes no counter look dead. A verdict takes at least the first. */
#define PATIENCE (20 * MILLISECOND)
#define LONGEST_TRIAL (200 * MILLISECOND)

enum { PERIOD = 250000, PERIODS_WITHOUT_SAMPLE = 40, SPIN_TURNS = 50000, LOWEST_EXACT_LEVEL = 2 };

struct trial_counter {
    int fd;
    struct perf_ring ring;
};

typedef VECTOR(struct trial_counter) trial_counters;

static void trial_counters_close(trial_counters *counters)
{
    vector_each (counter, counters) {
        perf_ring_unmap(&counter->ring);
        file_close(&counter->fd);
    }
    vector_free(counters);
}

/* Returns 0 or an errno. */
static int open_counters(const struct event *cycles, unsigned level, trial_counters *counters)
{
    for (size_t i = 0; i < cycles->encoding_count; i++) {
        struct perf_request request = perf_request_for(cycles, &cycles->encodings[i], false);
        request.attributes.inherit = 0;
        request.attributes.sample_period = PERIOD;
        request.attributes.sample_type = PERF_SAMPLE_IP;
        /* Without this, Intel's driver would take precise samples with no interrupt, which a real run needs. */
        request.attributes.wakeup_events = 1;
        request.attributes.precise_ip = level & 3;
        request.attributes.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;
        for (int cpu = FIRST_PLACE; encoding_next_cpu(&cycles->encodings[i], &cpu);) {
            struct trial_counter counter = {.fd = perf_request_open(&request, 0, cpu, -1)};
            if (counter.fd < 0)
                return -counter.fd;
            perf_ring_map(&counter.ring, counter.fd, (size_t)getpagesize());
            vector_push(counters, counter);
        }
    }
    return counters->count ? 0 : ENODEV;
}

static void spin(void)
{
    for (volatile int turn = 0; turn < SPIN_TURNS; turn++)
        continue;
}

static enum pmu_state try_level(const struct event *cycles, unsigned level)
{
    AUTO(trial_counters_close) trial_counters counters = {0};
    int failure = open_counters(cycles, level, &counters);
    if (failure)
        return perf_failure_is_unsupported(failure) ? PMU_ABSENT : PMU_REFUSED;
    for (uint64_t start = clock_read(CLOCK_THREAD_CPUTIME_ID), spent = 0; start && spent < LONGEST_TRIAL;) {
        spin();
        spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
        uint64_t count = 0, running = 0;
        vector_each (counter, &counters) {
            uint64_t values[2] = {0};
            /* Without locked memory for a ring, a count is all the proof there is. */
            if (read(counter->fd, values, sizeof values) != sizeof values || perf_ring_used(&counter->ring) ||
                (values[0] && !counter->ring.control))
                return PMU_WORKS;
            count += values[0];
            running += values[1];
        }
        if (running >= PATIENCE && !count)
            return PMU_DOES_NOT_COUNT;
        if (running >= PATIENCE && count >= (uint64_t)PERIODS_WITHOUT_SAMPLE * PERIOD)
            return PMU_DOES_NOT_INTERRUPT;
        /* Events that share counters take turns of a few milliseconds. */
        if (!running && spent >= LONGEST_TRIAL / 2)
            return PMU_IS_TAKEN;
    }
    return PMU_WORKS;
}

struct pmu_trial pmu_trial_run(bool prefers_exact)
{
    AUTO(event_set_free) struct event_set set = {0};
    AUTO_POINTER(error_free) struct error *error = machine_events_add(&set, "cycles:u");
    if (error)
        return (struct pmu_trial){.state = PMU_ABSENT};
    const struct event *cycles = set.all.items;
    unsigned level = prefers_exact ? 3 : 0;
    for (size_t i = 0; i < cycles->encoding_count; i++)
        level = MIN(level, cycles->encodings[i].is_precise_by_ibs ? 0 : cycles->encodings[i].most_precise);
    if (level >= LOWEST_EXACT_LEVEL && try_level(cycles, level) == PMU_WORKS)
        return (struct pmu_trial){.state = PMU_WORKS, .precise_level = level};
    return (struct pmu_trial){.state = try_level(cycles, 0)};
}

const char *pmu_state_describe(enum pmu_state state)
{
    static const char *const clauses[] = {
        [PMU_REFUSED] = "this system refuses hardware events",
        [PMU_ABSENT] = "this machine has no hardware counters",
        [PMU_DOES_NOT_COUNT] = "this machine's hardware counters open, but never count",
        [PMU_DOES_NOT_INTERRUPT] = "this machine's hardware counters count, but never take a sample",
        [PMU_IS_TAKEN] = "all of this machine's hardware counters are in use"};
    return clauses[state];
}
