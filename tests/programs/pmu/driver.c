#include "driver.h"

#include <errno.h>
#include <stdlib.h>

#define L1D_READ_MISSES (PERF_COUNT_HW_CACHE_L1D | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static bool is_generic(const struct event *event, uint64_t config)
{
    return event->attributes.type == PERF_TYPE_HARDWARE && event->attributes.config == config;
}

static bool is_l1d_miss(const struct event *event)
{
    return event->attributes.type == PERF_TYPE_HW_CACHE && event->attributes.config == L1D_READ_MISSES;
}

/* This follows perf_init_event. Without a type, the first PMU that has the CPU takes the event. */
static const struct core_pmu *find_pmu(const struct machine *machine, struct event *event)
{
    struct perf_event_attr *attributes = &event->attributes;
    uint64_t type = attributes->type;
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE) {
        type = attributes->config >> PERF_PMU_TYPE_SHIFT;
        attributes->config &= PERF_HW_EVENT_MASK;
        if (type && machine->refuses_pmu_type)
            return NULL;
    }
    if (machine->driver == DRIVER_ARM ? type == PERF_TYPE_RAW : !type)
        type = machine->driver == DRIVER_ARM ? 0 : PERF_TYPE_RAW;
    for (const struct core_pmu *pmu = machine->pmus; pmu < machine->pmus + 2 && pmu->name; pmu++)
        if ((!type || type == pmu->type) &&
            (event->cpu < 0 || (event->cpu >= pmu->first_cpu && event->cpu <= pmu->last_cpu)))
            return pmu;
    return NULL;
}

static int admit_precision(const struct machine *machine, struct event *event)
{
    const struct perf_event_attr *attributes = &event->attributes;
    if (!attributes->precise_ip || machine->driver == DRIVER_ARM)
        return 0;
    if (machine->driver == DRIVER_INTEL)
        return (int)attributes->precise_ip > machine->most_precise ? EOPNOTSUPP
               : attributes->sample_period                         ? 0
                                                                   : EINVAL;
    if (attributes->precise_ip > 2)
        return EOPNOTSUPP;
    if (!is_generic(event, PERF_COUNT_HW_CPU_CYCLES))
        return ENOENT;
    event->is_ibs = true;
    /* IBS has PERF_PMU_CAP_NO_EXCLUDE. */
    return attributes->exclude_kernel || attributes->exclude_user || attributes->exclude_hv || attributes->exclude_guest
               ? EINVAL
               : 0;
}

struct demand {
    int general, first_counter;
};

static void add_demand(const struct machine *machine, const struct event *event, struct demand *demand)
{
    if (!event->pmu || event->is_ibs)
        return;
    bool is_on_first = machine->has_one_ppp_counter && event->attributes.precise_ip == 3 &&
                       !is_generic(event, PERF_COUNT_HW_INSTRUCTIONS);
    bool has_own = (machine->driver != DRIVER_AMD && is_generic(event, PERF_COUNT_HW_CPU_CYCLES)) ||
                   (machine->driver == DRIVER_INTEL && is_generic(event, PERF_COUNT_HW_INSTRUCTIONS));
    demand->first_counter += is_on_first;
    demand->general += is_on_first || !has_own;
}

/* This follows validate_group. */
static int admit_to_group(const struct machine *machine, const struct event *event, const struct event *others)
{
    if (event->leader == event)
        return 0;
    if (event->leader->cpu != event->cpu || event->leader->task != event->task)
        return EINVAL;
    struct demand demand = {0};
    add_demand(machine, event, &demand);
    for (const struct event *other = others; other && event->pmu; other = other->next) {
        if (other->leader != event->leader || !other->pmu)
            continue;
        if (other->pmu != event->pmu || other->is_ibs || event->is_ibs)
            return EINVAL;
        add_demand(machine, other, &demand);
    }
    return event->pmu && (demand.general > event->pmu->counters || demand.first_counter > 1) ? EINVAL : 0;
}

int driver_admit(const struct machine *machine, struct event *event, const struct event *others)
{
    if (machine->forbids_all_but_admin)
        return EACCES;
    if (event->cpu >= machine_cpu_count(machine))
        return EINVAL;
    if (event->attributes.type == PERF_TYPE_SOFTWARE)
        return admit_to_group(machine, event, others);
    event->pmu = find_pmu(machine, event);
    if (!event->pmu || (event->pmu->lacks_l1d_misses && is_l1d_miss(event)))
        return ENOENT;
    int failure = machine->fault == FAULT_BUSY ? EBUSY : admit_precision(machine, event);
    return failure ? failure : admit_to_group(machine, event, others);
}

double driver_running_share(const struct machine *machine, const struct event *event, const struct event *all)
{
    const struct core_pmu *pmu = event->pmu ? event->pmu : event->leader->pmu;
    if (!pmu || event->is_ibs)
        return 1;
    struct demand own = {0}, whole = {0};
    for (const struct event *other = all; other; other = other->next) {
        if (other->pmu == pmu && other->task == event->task && other->cpu == event->cpu)
            add_demand(machine, other, &whole);
        if (other->leader == event->leader)
            add_demand(machine, other, &own);
    }
    int free_counters = pmu->counters - machine->has_watchdog;
    if (own.general > free_counters)
        return 0;
    if (own.first_counter && whole.first_counter > 1)
        return 1.0 / whole.first_counter;
    return own.general && whole.general > free_counters ? (double)free_counters / whole.general : 1;
}

static bool is_miss(const struct event *event)
{
    return is_generic(event, PERF_COUNT_HW_BRANCH_MISSES) || is_generic(event, PERF_COUNT_HW_CACHE_MISSES) ||
           is_l1d_miss(event);
}

double driver_rate(const struct event *event)
{
    const char *miss_rate = getenv("STAND_IN_MISS_RATE");
    if (is_miss(event))
        return miss_rate ? atof(miss_rate) : 0.01;
    return is_generic(event, PERF_COUNT_HW_CPU_CYCLES) ? 3 : is_generic(event, PERF_COUNT_HW_INSTRUCTIONS) ? 6 : 1;
}

uint64_t driver_fixed_address(const struct event *event)
{
    const char *address = getenv(is_miss(event) ? "STAND_IN_MISS_ADDRESS" : "STAND_IN_CYCLE_ADDRESS");
    return address ? strtoull(address, NULL, 0) : 0;
}

/* See intel_pmu_drain_pebs_nhm, which serves the processors before Ice Lake. */
bool driver_has_collisions(const struct machine *machine, const struct event *event, const struct event *all)
{
    for (const struct event *other = all; other && machine->has_pebs_for_few; other = other->next)
        if (other != event && other->cpu == event->cpu && other->attributes.precise_ip && event->attributes.precise_ip)
            return true;
    return false;
}

/* See intel_pmu_hw_config. The processor reloads such a counter itself, and a read fetches its records. */
static bool needs_no_interrupt(const struct event *event)
{
    return event->attributes.precise_ip && !event->attributes.freq && !event->attributes.wakeup_events;
}

bool driver_gives_samples(const struct machine *machine, const struct event *event)
{
    if (machine->fault == FAULT_NO_COUNTS || (machine->fault == FAULT_NO_INTERRUPTS && !needs_no_interrupt(event)) ||
        driver_rate(event) <= 0)
        return false;
    bool lacks_pebs = is_generic(event, PERF_COUNT_HW_CACHE_MISSES) ||
                      is_generic(event, PERF_COUNT_HW_CACHE_REFERENCES) || is_l1d_miss(event);
    return !event->attributes.precise_ip ||
           (machine->fault != FAULT_NO_PEBS_RECORDS && !(machine->has_pebs_for_few && lacks_pebs));
}

bool driver_is_precise(const struct machine *machine, const struct event *event)
{
    return event->attributes.precise_ip && machine->driver != DRIVER_ARM;
}

bool driver_is_exact(const struct machine *machine, const struct event *event)
{
    return event->is_ibs || (machine->driver == DRIVER_INTEL && event->attributes.precise_ip > 1);
}
