#include "profile/select/work_estimate.h"

#include "base/clock.h"
#include "profile/select/walked_code.h"

#include <math.h>

#define LEAST_COVERAGE 0.9
/* Steps and operations that are nearer to each other than this, and not equal, have been miscounted. */
#define FAR_APART 3.0
#define LEAST_COVERAGE_IF_WHOLE 0.25
/* In instructions a nanosecond. An inner loop that is in step with the samples can seem to creep on, but slower. */
#define LEAST_SPEED 0.25
#define MOST_LOST 0.1
#define MOST_ERROR 0.02
#define MOST_ELSEWHERE 0.1
#define MOST_UNEXPLAINED 0.025

enum { STEPS_FOR_A_SCALE = 8, LARGEST_UNROLLING = 64, STRAY_SAMPLES = 3 };

/* One counter of one thread. */
struct counter_sums {
    uint64_t thread, address;
    double steps, counted, lost;
    /* These are of the walks that met it, by their weights. */
    struct work_sums work;
    double walked_steps, raw_steps, raw_instructions, variances, met, scalable_instructions;
    double elsewhere, heaviest_elsewhere; /* These are of the walks that should have met it. */
    struct walk_ratio steps_per_instruction;
};

struct working_thread {
    double counted, lost, span;
    bool is_working;
};

struct estimator {
    struct selected_walks *walks;
    VECTOR(struct counter_sums) counters;
    struct map numbers, threads;
    walked_code in_steps; /* The walks that met a counter ran this. */
    struct arena arena;
};

static struct counter_sums *counter_of(const struct estimator *estimator, uint64_t thread, uint64_t address)
{
    uint64_t number = map_get(&estimator->numbers, thread, address);
    return number ? &estimator->counters.items[number - 1] : NULL;
}

static bool is_runtimes_thread(const struct selected_walks *walks, uint64_t thread)
{
    return 2 * map_get(&walks->thread_tallies, thread, THREAD_RUNTIME_SAMPLES) >=
           map_get(&walks->thread_tallies, thread, THREAD_USER_SAMPLES);
}

static void add_progress(struct estimator *estimator, const struct progress_record *progress)
{
    uint64_t thread = thread_key(progress->pid, progress->tid);
    struct window span = {.start = progress->from, .end = saturating_add(progress->from, progress->duration)};
    double inside = (double)windows_overlap(estimator->walks->windows, span) / (double)MAX(progress->duration, 1);
    if (!(inside > 0) || is_runtimes_thread(estimator->walks, thread))
        return;
    if (!counter_of(estimator, thread, progress->address)) {
        vector_push(&estimator->counters, {.thread = thread, .address = progress->address});
        map_set(&estimator->numbers, thread, progress->address, estimator->counters.count);
    }
    struct counter_sums *counter = counter_of(estimator, thread, progress->address);
    counter->steps += inside * (double)progress->steps;
    counter->counted += inside * (double)progress->counted;
    counter->lost += inside * (double)progress->lost;
}

/* A walk can stand for all of a counter's work if no part of a step counts for much in it. */
static bool gives_a_scale(const struct selected_walk *walk, const struct observed_counter *row)
{
    return row->instructions && row->steps >= (walk->record->has_whole_steps ? 1 : STEPS_FOR_A_SCALE);
}

static void add_row(struct counter_sums *counter, const struct selected_walk *walk, const struct observed_counter *row)
{
    uint64_t length = walk->record->instructions;
    double weight = walk_weight(length), deviation = (double)row->deviation / (double)DEVIATION_SCALE;
    counter->work.instructions += weight * (double)row->instructions;
    counter->work.loads += weight * (double)row->loads;
    counter->work.stores += weight * (double)row->stores;
    counter->work.branches += weight * (double)row->branches;
    counter->walked_steps += weight * (double)row->steps;
    counter->raw_steps += (double)row->steps;
    counter->raw_instructions += (double)row->instructions;
    counter->variances += deviation * deviation * (double)row->steps;
    counter->met += (double)walk->record->skipped + 1;
    walk_ratio_add_whole(&counter->steps_per_instruction, walk->record, (double)row->instructions);
    walk_ratio_add_part(&counter->steps_per_instruction, walk->record, (double)row->steps, (double)row->instructions);
    if (gives_a_scale(walk, row))
        counter->scalable_instructions += weight * (double)length;
}

static double step_length(const struct counter_sums *counter)
{
    return counter->work.instructions / counter->walked_steps;
}

/* A walk that is long enough and still meets none of its thread's counters was in work that they do not measure. */
static void add_walks(struct estimator *estimator)
{
    AUTO(vector_free) VECTOR(const struct walk_record *) without_counter = {0};
    vector_each (walk, &estimator->walks->all) {
        bool has_counter = false;
        vector_each (row, &walk->tables.counters) {
            struct counter_sums *counter =
                counter_of(estimator, thread_key(walk->record->pid, walk->record->tid), row->address);
            if (counter && row->steps && row->instructions)
                add_row(counter, walk, row);
            has_counter |= counter != NULL;
        }
        if (has_counter)
            walked_code_add(&estimator->in_steps, walk->record->pid, &walk->tables);
        else if (walk->tables.runs.count)
            vector_push(&without_counter, walk->record);
    }
    vector_each (walk, &without_counter)
        vector_each (counter, &estimator->counters)
            if (counter->thread == thread_key((*walk)->pid, (*walk)->tid) && counter->walked_steps > 0 &&
                (double)(*walk)->instructions >= STEPS_IN_A_FAIR_WALK * step_length(counter)) {
                counter->elsewhere += (double)(*walk)->skipped + 1;
                counter->heaviest_elsewhere = fmax(counter->heaviest_elsewhere, (double)(*walk)->skipped + 1);
            }
}

static bool is_precise(const struct counter_sums *counter)
{
    /* One walk may have begun just before the loop ended. */
    if (!(counter->walked_steps > 0) ||
        counter->elsewhere - counter->heaviest_elsewhere > MOST_ELSEWHERE * counter->met)
        return false;
    struct measured_ratio between =
        walk_ratio_estimate(&counter->steps_per_instruction, &counter->steps_per_instruction);
    if (!isnan(between.value))
        return between.error <= MOST_ERROR * between.value;
    return (counter->raw_steps >= 2 || counter->raw_instructions >= SELF_EVENING_LENGTH) &&
           sqrt(counter->variances) <= MOST_ERROR * counter->raw_instructions;
}

/* A thread that never blocks while its counter is in sight is taken to do no work while it is blocked. */
static double span_of(const struct estimator *estimator, uint64_t thread, double counted)
{
    const struct profile *profile = estimator->walks->profile;
    for (size_t i = estimator->walks->first_thread; i < profile->threads.all.count; i++) {
        const struct thread_time *time = &profile->threads.all.items[i];
        double active = (double)time->running + (double)time->runnable;
        if (thread_key(time->pid, time->tid) == thread)
            return fmax(counted <= 1.01 * active ? active : active + (double)time->blocked, counted);
    }
    const struct loaded_recording *recording = estimator->walks->recording;
    return fmax((double)windows_overlap(estimator->walks->windows,
                                        (struct window){.start = recording->start, .end = recording->end}),
                counted);
}

static struct working_thread *thread_of(struct estimator *estimator, uint64_t thread)
{
    if (!map_get(&estimator->threads, thread, 0))
        map_set_pointer(&estimator->threads, thread, 0,
                        arena_zeroed(&estimator->arena, 1, sizeof(struct working_thread)));
    return map_get_pointer(&estimator->threads, thread, 0);
}

/* Returns the least share of a working thread's time in which its counters were in sight, or 0 if there is none. */
static double find_working_threads(struct estimator *estimator)
{
    double coverage = INFINITY;
    vector_each (counter, &estimator->counters) {
        if (!is_precise(counter))
            counter->steps = counter->counted = 0;
        thread_of(estimator, counter->thread)->counted += counter->counted;
        thread_of(estimator, counter->thread)->lost += counter->lost;
    }
    vector_each (counter, &estimator->counters) {
        struct working_thread *thread = thread_of(estimator, counter->thread);
        thread->span = span_of(estimator, counter->thread, thread->counted);
        thread->is_working = thread->counted > 0 && thread->lost <= MOST_LOST * thread->counted &&
                             thread->counted >= LEAST_COVERAGE_IF_WHOLE * thread->span;
        if (thread->is_working)
            coverage = fmin(coverage, thread->counted / thread->span);
        counter->steps *= thread->is_working ? thread->span / thread->counted : 0;
    }
    return isinf(coverage) ? 0 : coverage;
}

/* Walks are few and may miss work that is rare, which samples do not. */
static enum work_gap check_samples(struct estimator *estimator)
{
    const struct map *tallies = &estimator->walks->thread_tallies;
    uint64_t working = 0, others = 0, own_of_the_rest = 0;
    for (const struct map_entry *entry = tallies->entries; entry && entry < tallies->entries + tallies->capacity;
         entry++) {
        if (!entry->value || entry->second != THREAD_USER_SAMPLES)
            continue;
        const struct working_thread *thread = map_get_pointer(&estimator->threads, entry->first, 0);
        if (thread && thread->is_working) {
            working += entry->value;
            continue;
        }
        others += is_runtimes_thread(estimator->walks, entry->first) ? 0 : entry->value;
        own_of_the_rest += saturating_subtract(entry->value, map_get(tallies, entry->first, THREAD_RUNTIME_SAMPLES));
    }
    double allowed = (double)STRAY_SAMPLES + MOST_UNEXPLAINED * (double)working;
    uint64_t unwalked = walked_code_count_outside(&estimator->in_steps, estimator->walks);
    return (double)others > allowed                                           ? WORK_LACKS_THREADS
           : (double)saturating_subtract(unwalked, own_of_the_rest) > allowed ? WORK_LACKS_CODE
                                                                              : WORK_IS_KNOWN;
}

/*
 * Mostly a step is one operation, or a few that the compiler has unrolled. Where the counts say so within their error,
 * this returns the factor that makes it exactly so. Else it returns 1, or 0 if too much rests on extrapolation.
 */
static double correction(const struct estimator *estimator, double coverage)
{
    double steps = 0, instructions = 0, time = 0, tolerance = fmin(0.02 + 0.5 * (1 - coverage), 0.25);
    vector_each (counter, &estimator->counters) {
        steps += counter->steps;
        instructions += counter->steps > 0 ? counter->steps * step_length(counter) : 0;
        time += counter->counted;
    }
    double operations_in_step = (double)estimator->walks->operations / steps;
    for (unsigned whole = 1; whole <= (coverage < LEAST_COVERAGE ? 1 : LARGEST_UNROLLING); whole *= 2)
        if (fabs(operations_in_step / whole - 1) <= tolerance)
            return operations_in_step / whole;
    return (operations_in_step > FAR_APART || operations_in_step < 1 / FAR_APART) && coverage >= LEAST_COVERAGE &&
           instructions >= LEAST_SPEED * time;
}

/* One loop may have several counters, each watched for a part of the time. A walk stands for all those parts. */
static void scale_walk(const struct estimator *estimator, struct selected_walk *walk, double factor)
{
    vector_each (row, &walk->tables.counters) {
        const struct counter_sums *counter =
            counter_of(estimator, thread_key(walk->record->pid, walk->record->tid), row->address);
        if (!counter || !(counter->steps > 0) || !(counter->scalable_instructions > 0) || !gives_a_scale(walk, row))
            continue;
        walk->counter = walk->counter ? walk->counter : row->address;
        walk->scale += factor * counter->steps * step_length(counter) * walk_weight(walk->record->instructions) /
                       counter->scalable_instructions;
    }
}

static void add_work(struct estimator *estimator, double factor)
{
    struct look_ahead_sums *sums = &estimator->walks->profile->look_ahead;
    vector_each (counter, &estimator->counters) {
        double scale = counter->steps > 0 ? factor * counter->steps / counter->walked_steps : 0;
        sums->work.instructions += scale * counter->work.instructions;
        sums->work.loads += scale * counter->work.loads;
        sums->work.stores += scale * counter->work.stores;
        sums->work.branches += scale * counter->work.branches;
        sums->has_all_scales &= !(counter->steps > 0) || counter->scalable_instructions > 0;
    }
    vector_each (walk, &estimator->walks->all)
        scale_walk(estimator, walk, factor);
    const struct profile *profile = estimator->walks->profile;
    for (size_t i = estimator->walks->first_thread; i < profile->threads.all.count; i++) {
        const struct thread_time *time = &profile->threads.all.items[i];
        const struct working_thread *thread = map_get_pointer(&estimator->threads, thread_key(time->pid, time->tid), 0);
        sums->working_time += thread && thread->is_working ? time->running : 0;
    }
}

void work_estimate_add(struct selected_walks *walks)
{
    struct estimator estimator = {.walks = walks};
    struct look_ahead_sums *sums = &walks->profile->look_ahead;
    vector_each (progress, &walks->recording->progress)
        add_progress(&estimator, progress);
    add_walks(&estimator);
    bool varies = false;
    vector_each (counter, &estimator.counters)
        varies |= counter->walked_steps > 0 && !is_precise(counter);
    double coverage = find_working_threads(&estimator), factor = coverage > 0 ? correction(&estimator, coverage) : 0;
    sums->has_all_scales |= !walks->profile->recording_count;
    enum work_gap gap = check_samples(&estimator);
    /* The time in which no counter was in sight cannot be shared out among several. */
    sums->has_all_scales &= coverage >= LEAST_COVERAGE || estimator.counters.count == 1;
    if (!(factor > 0))
        sums->work_gap = varies ? WORK_VARIES : WORK_LACKS_COUNTER;
    else if (gap)
        sums->work_gap = gap;
    else
        add_work(&estimator, factor);
    vector_free(&estimator.counters);
    vector_free(&estimator.in_steps);
    map_free(&estimator.numbers);
    map_free(&estimator.threads);
    arena_free(&estimator.arena);
}
