#include "profile/select/attribution.h"

#include "base/clock.h"
#include "base/text.h"

#include "profile/load/thread_history.h"
#include "profile/model/library_role.h"
#include "profile/select/counter_scales.h"
#include "profile/select/idle_waits.h"
#include "profile/select/role_finder.h"
#include "profile/select/stack_resolver.h"
#include "profile/select/walk_sums.h"
#include "profile/select/work_estimate.h"
#include "recording/diagnostic_kinds.h"

enum { LISTED_THREAD_LIMIT = 30, REPEAT_SLOTS = 256 };

/* Where the last sample at an address went, and for what times that holds. */
struct last_lookup {
    uint64_t from, until;
    struct code *code;
    uint32_t offset;
    uint32_t
        index; /* This is that of its plain sampled address among the code's, plus 1. It is 0 until that is made. */
    bool is_guess, is_runtimes;
    uint32_t own_samples; /* This is the index of its address in the walks' list of that name, plus 1. */
};

struct added_recording {
    const char *name;
    uint64_t digest;
    const struct added_recording *next;
};

struct attribution {
    struct profile_builder *builder;
    struct profile *profile;
    const struct loaded_recording *recording;
    struct address_spaces spaces;
    thread_history threads;
    struct stack_resolver stacks;
    struct idle_judge idle;
    struct role_finder roles;
    struct selected_walks walks;
    uint64_t block_tallies[2]; /* These are by enum thread_tally. */
    struct arena arena;
    struct map lookups, address_numbers, listed_threads, idle_threads, wait_numbers;
};

static void list_thread(struct attribution *attribution, const char *name)
{
    name_vector *names = &attribution->profile->thread_names;
    if (name && names->count < LISTED_THREAD_LIMIT && !map_get(&attribution->listed_threads, (uintptr_t)name, 0)) {
        map_set(&attribution->listed_threads, (uintptr_t)name, 0, 1);
        vector_push(names, name);
    }
}

static bool thread_is_selected(struct attribution *attribution, const struct sample *sample)
{
    const char *glob = attribution->profile->selection.thread;
    if (!glob)
        return true;
    const struct thread_names *names = thread_history_at(&attribution->threads, sample->tid, sample->time);
    list_thread(attribution, thread_names_best(names));
    return thread_names_match(names, sample->tid, glob);
}

static struct last_lookup *find_code(struct attribution *attribution, const struct sample *sample, uint16_t column,
                                     bool exact)
{
    uint64_t context = (uint64_t)sample->pid << 32 | (uint64_t)column << 8 | (uint64_t)sample->mode << 1 | exact;
    struct last_lookup *lookup = map_get_pointer(&attribution->lookups, sample->address, context);
    if (!lookup) {
        lookup = arena_zeroed(&attribution->arena, 1, sizeof *lookup);
        map_set_pointer(&attribution->lookups, sample->address, context, lookup);
    }
    if (lookup->code && sample->time >= lookup->from && sample->time < lookup->until)
        return lookup;
    struct address_owner owner = attribution->profile->selection.waits && sample->mode == MODE_OTHER
                                     ? (struct address_owner){.gap = GAP_NO_STACK, .until = TIME_NEVER}
                                     : address_spaces_find(&attribution->spaces, sample);
    struct code_offset at = code_for_owner(&attribution->builder->codes, &owner, sample->pid);
    at.code->pid = !at.code->sampled_addresses.count || at.code->pid == sample->pid ? sample->pid : 0;
    if (!at.code->process_name)
        at.code->process_name = thread_history_at(&attribution->threads, sample->pid, sample->time)->system;
    *lookup = (struct last_lookup){.from = owner.from,
                                   .until = owner.until,
                                   .code = at.code,
                                   .offset = at.offset,
                                   .is_guess = owner.is_guess,
                                   .is_runtimes = attribution->recording->walks.count &&
                                                  library_role_of(at.code) == LIBRARY_RUNTIME};
    return lookup;
}

/* Returns the index of the path's sampled address among its code's. */
static uint32_t find_address(struct attribution *attribution, struct last_lookup *lookup, const struct call_path *path)
{
    uint32_t detail = path->interpreted ? path->interpreted : path->monitor;
    bool is_plain = !detail && !path->role;
    if (is_plain && lookup->index)
        return lookup->index - 1;
    struct code *code = lookup->code;
    uint64_t place = (uint64_t)code->number << 32 | path->offset,
             kind = (uint64_t)detail << 32 | (uint64_t)path->role << 24 | (uint64_t)path->event << 1 | path->exact;
    uint32_t number = (uint32_t)map_get(&attribution->address_numbers, place, kind);
    if (!number) {
        vector_push(&code->sampled_addresses, {.offset = path->offset,
                                               .event = path->event,
                                               .exact = path->exact,
                                               .role = path->role,
                                               .interpreted = path->interpreted,
                                               .monitor = path->monitor});
        map_set(&attribution->address_numbers, place, kind, number = (uint32_t)code->sampled_addresses.count);
    }
    lookup->index = is_plain ? number : lookup->index;
    return number - 1;
}

static void count(struct attribution *attribution, const struct sample *sample, struct last_lookup *lookup,
                  struct call_path path)
{
    struct profile *profile = attribution->profile;
    struct profile_event *event = &profile->events.items[path.event];
    uint32_t index = find_address(attribution, lookup, &path);
    tally_add(&lookup->code->sampled_addresses.items[index].tally, path.tally);
    tally_add(&event->total, path.tally);
    if (lookup->is_guess)
        tally_add(&event->guessed, path.tally);
    if (profile->detail < DETAIL_PATHS && !path.has_stack)
        return;
    uint32_t number = calls_builder_add_path(&attribution->builder->calls, path, index);
    if (profile->detail < DETAIL_TIMELINE)
        return;
    const struct thread_names *names = thread_history_at(&attribution->threads, sample->tid, sample->time);
    struct timeline_thread thread = {
        .name = thread_names_best(names), .system_name = names->system, .pid = sample->pid, .tid = sample->tid};
    timeline_add_sample(&attribution->builder->timeline,
                        saturating_subtract(sample->time, attribution->recording->start), thread, number, path.tally);
}

static struct tally tally_of(const struct sample *sample)
{
    return (struct tally){.samples = 1, .weight = sample->period};
}

/* Counts `tally` where the sample belongs. `index` is the sample's position in its block, here and below. */
static const struct last_lookup *attribute(struct attribution *attribution, const struct sample *sample, size_t index,
                                           uint16_t column, struct tally tally)
{
    bool exact = sample->exact || attribution->profile->events.items[column].flags & EVENT_NO_SKID;
    struct last_lookup *lookup = find_code(attribution, sample, column, exact);
    struct call_path path = {.code = lookup->code,
                             .offset = lookup->offset,
                             .event = column,
                             .exact = exact,
                             .role = (uint8_t)role_finder_find(&attribution->roles, sample, lookup->code),
                             .tally = tally};
    attribution->block_tallies[THREAD_USER_SAMPLES] += sample->mode == MODE_USER ? tally.samples : 0;
    attribution->block_tallies[THREAD_RUNTIME_SAMPLES] += lookup->is_runtimes ? tally.samples : 0;
    if (attribution->recording->progress.count && sample->mode == MODE_USER && !lookup->is_runtimes) {
        if (!lookup->own_samples) {
            vector_push(&attribution->walks.own_samples, {.pid = sample->pid, .address = sample->address});
            lookup->own_samples = (uint32_t)attribution->walks.own_samples.count;
        }
        attribution->walks.own_samples.items[lookup->own_samples - 1].count += tally.samples;
    }
    if (sample->bytecode && lookup->code->producer == PRODUCER_INTERPRETER)
        path.interpreted = stack_resolver_find_bytecode(&attribution->stacks, sample);
    stack_resolver_find(&attribution->stacks, sample, index, &path);
    count(attribution, sample, lookup, path);
    return lookup;
}

/* Later samples of a block that are known to belong where `first` does, and have not been counted yet. */
struct repeats {
    const struct sample *first;
    uint64_t from, until;
    struct tally tally;
};

static bool is_repeat(const struct repeats *repeats, const struct sample *sample)
{
    const struct sample *first = repeats->first;
    return sample->time >= repeats->from && sample->time < repeats->until && sample->address == first->address &&
           sample->mode == first->mode && sample->exact == first->exact && !sample->bytecode && !first->bytecode;
}

static void count_repeats(struct attribution *attribution, const struct repeats *repeats, uint16_t column)
{
    if (repeats->tally.samples)
        attribute(attribution, repeats->first, 0, column, repeats->tally);
}

/* A hot loop has few addresses, so most samples are only added up. */
static void attribute_by_address(struct attribution *attribution, const sample_vector *block, uint16_t column)
{
    struct repeats slots[REPEAT_SLOTS] = {0};
    vector_each (sample, block) {
        struct repeats *repeats = &slots[sample->address % REPEAT_SLOTS];
        if (is_repeat(repeats, sample)) {
            tally_add(&repeats->tally, tally_of(sample));
            continue;
        }
        count_repeats(attribution, repeats, column);
        const struct last_lookup *lookup = attribute(attribution, sample, 0, column, tally_of(sample));
        *repeats = (struct repeats){.first = sample, .from = lookup->from, .until = lookup->until};
    }
    for (size_t i = 0; i < REPEAT_SLOTS; i++)
        count_repeats(attribution, &slots[i], column);
}

/* Tells whether all of a block's samples are selected, and only their code can tell them apart. */
static bool is_uniform(struct attribution *attribution, const struct sample *first, struct window span,
                       const window_list *windows)
{
    const struct thread_names *names = thread_history_at(&attribution->threads, first->tid, span.start);
    return attribution->profile->detail < DETAIL_TIMELINE && !attribution->stacks.tree.innermost.count &&
           span.end < TIME_NEVER && windows_overlap(windows, span) == span.end - span.start &&
           names == thread_history_at(&attribution->threads, first->tid, span.end) &&
           thread_role_of(thread_names_best(names)) != THREAD_OF_VM && thread_is_selected(attribution, first);
}

/* Returns the index plus 1 of the class of the monitor that the thread last began to wait for, or 0. */
static uint32_t find_monitor(struct attribution *attribution, const struct sample *wait)
{
    const struct loaded_recording *recording = attribution->recording;
    size_t begun =
        vector_partition(&recording->monitors, monitor,
                         monitor->tid < wait->tid || (monitor->tid == wait->tid && monitor->time <= wait->time));
    const struct monitor_record *last = begun ? &recording->monitors.items[begun - 1] : NULL;
    if (!last || last->tid != wait->tid || !last->class_name)
        return 0;
    name_vector *classes = &attribution->profile->monitor_classes;
    uint32_t number = (uint32_t)map_get(&attribution->builder->monitor_numbers, (uintptr_t)last->class_name, 0);
    if (!number) {
        vector_push(classes, last->class_name);
        map_set(&attribution->builder->monitor_numbers, (uintptr_t)last->class_name, 0,
                number = (uint32_t)classes->count);
    }
    return number;
}

static void count_idle_time(struct attribution *attribution, const struct sample *wait, uint64_t time)
{
    struct thread_times *threads = &attribution->profile->threads;
    threads->idle_time += time;
    threads->idle_thread_count += !map_get(&attribution->idle_threads, wait->pid, wait->tid);
    map_set(&attribution->idle_threads, wait->pid, wait->tid, 1);
}

/* A timeline gets a part of a long wait in each of its steps. */
static void count_blocked_time(struct attribution *attribution, struct sample wait, struct last_lookup *lookup,
                               struct call_path path, uint64_t end)
{
    const struct profile *profile = attribution->profile;
    for (uint64_t length; wait.time < end; wait.time += length) {
        uint64_t step = profile->detail >= DETAIL_TIMELINE ? profile->timeline.step_length : 0;
        uint64_t elapsed = saturating_subtract(wait.time, attribution->recording->start);
        length = step ? MIN(step - elapsed % step, end - wait.time) : end - wait.time;
        path.tally = (struct tally){.samples = MAX((length + MICROSECOND / 2) / MICROSECOND, 1), .weight = length};
        count(attribution, &wait, lookup, path);
    }
}

static void attribute_wait(struct attribution *attribution, struct sample wait, size_t index,
                           const window_list *windows)
{
    struct window span = {.start = wait.time, .end = saturating_add(wait.time, wait.period)};
    uint64_t selected = windows_overlap(windows, span);
    if (!selected || !thread_is_selected(attribution, &wait))
        return;
    struct last_lookup *lookup = find_code(attribution, &wait, 0, true);
    struct call_path path = {.code = lookup->code, .offset = lookup->offset, .exact = true};
    stack_resolver_find(&attribution->stacks, &wait, index, &path);
    if (!attribution->profile->selection.thread && idle_judge_is_idle(&attribution->idle, &path, wait.pid, wait.tid)) {
        count_idle_time(attribution, &wait, selected);
        return;
    }
    if (wait.is_on_monitor || idle_judge_is_in_object_wait(&attribution->idle, &path))
        path.monitor = find_monitor(attribution, &wait);
    for (size_t at = vector_partition(windows, window, window->end <= span.start);
         at < windows->count && windows->items[at].start < span.end; at++) {
        wait.time = MAX(span.start, windows->items[at].start);
        count_blocked_time(attribution, wait, lookup, path, MIN(span.end, windows->items[at].end));
    }
}

/* Findings look at the waits beside the samples. */
static void keep_wait(struct attribution *attribution, struct sample wait, size_t index, const window_list *windows)
{
    uint64_t selected =
        windows_overlap(windows, (struct window){.start = wait.time, .end = saturating_add(wait.time, wait.period)});
    if (!selected || wait.mode == MODE_OTHER || !thread_is_selected(attribution, &wait))
        return;
    struct address_owner owner = address_spaces_find(&attribution->spaces, &wait);
    struct code_offset at = code_for_owner(&attribution->builder->codes, &owner, wait.pid);
    struct call_path path = {.code = at.code, .offset = at.offset, .exact = true};
    stack_resolver_find(&attribution->stacks, &wait, index, &path);
    if (!path.has_stack || idle_judge_is_idle(&attribution->idle, &path, wait.pid, wait.tid))
        return;
    path.monitor = wait.is_on_monitor ? find_monitor(attribution, &wait) : 0;
    struct profile *profile = attribution->profile;
    uint64_t place = (uint64_t)at.code->number << 32 | at.offset, context = (uint64_t)path.stack << 32 | path.monitor,
             number = map_get(&attribution->wait_numbers, place, context);
    if (!number) {
        vector_push(&profile->waits, path);
        map_set(&attribution->wait_numbers, place, context, number = profile->waits.count);
    }
    tally_add(&profile->waits.items[number - 1].tally, (struct tally){.samples = 1, .weight = selected});
}

static void keep_waits(struct attribution *attribution, struct bytes encoded, const window_list *windows)
{
    AUTO(vector_free) sample_vector block = {0};
    if (!samples_decode(encoded, &block, &attribution->stacks.tree))
        return;
    stack_resolver_start_block(&attribution->stacks);
    vector_each (wait, &block)
        keep_wait(attribution, *wait, (size_t)(wait - block.items), windows);
}

static void add_to_pmu(struct profile_event *event, const struct loaded_recording *recording, uint64_t id,
                       struct tally tally)
{
    vector_each (recorded, &recording->events)
        vector_each (share, &event->pmus)
            if (recorded->id == id && recorded->pmu == share->pmu)
                tally_add(&share->tally, tally);
}

/* A copy of a recording, or one capture imported from two forms, has the same sum of these. */
static uint64_t digest_of(const struct sample *sample, uint64_t hash_of_thread)
{
    return hash_number(hash_of_thread + (sample->time ? sample->time / MICROSECOND : sample->address));
}

/* What all of a block's samples come to, whether they are selected or not. */
struct block_sums {
    struct tally tally;
    struct window span;
    uint64_t digest, exact_samples;
};

static struct block_sums scale_and_sum(sample_vector *block, struct counter_scale *scale)
{
    struct block_sums sums = {.span.start = TIME_NEVER};
    uint64_t latest = 0, hash_of_thread = hash_number(block->items->tid);
    vector_each (sample, block) {
        sample->period = counter_scale_apply(scale, MAX(sample->period, 1));
        sums.exact_samples += sample->exact;
        sums.digest += digest_of(sample, hash_of_thread);
        sums.span.start = MIN(sums.span.start, sample->time);
        latest = MAX(latest, sample->time);
        tally_add(&sums.tally, tally_of(sample));
    }
    sums.span.end = saturating_add(latest, 1);
    return sums;
}

static void attribute_block(struct attribution *attribution, const sample_vector *block, uint16_t column,
                            struct window span, const window_list *windows)
{
    bool counts_waits = attribution->profile->selection.waits;
    if (!counts_waits && block->count >= REPEAT_SLOTS && is_uniform(attribution, block->items, span, windows)) {
        attribute_by_address(attribution, block, column);
        return;
    }
    vector_each (sample, block) {
        size_t index = (size_t)(sample - block->items);
        if (counts_waits)
            attribute_wait(attribution, *sample, index, windows);
        else if (!windows_hold(windows, sample->time))
            continue;
        else if (thread_is_selected(attribution, sample))
            attribute(attribution, sample, index, column, tally_of(sample));
        else
            tally_add(&attribution->profile->events.items[column].of_other_threads, tally_of(sample));
    }
}

static void check_for_repeat(struct profile_builder *builder, const struct loaded_recording *recording, uint64_t digest)
{
    struct arena *arena = &builder->profile->arena;
    const struct added_recording *earlier = builder->added;
    while (earlier && earlier->digest != digest)
        earlier = earlier->next;
    if (!digest)
        return;
    if (!earlier) {
        struct added_recording added = {
            .name = arena_format(arena, "%s", recording->name), .digest = digest, .next = builder->added};
        builder->added = arena_copy(arena, &added, sizeof added);
        return;
    }
    vector_push(&builder->profile->recorded_diagnostics,
                {.code = diagnostic_code(DIAGNOSTIC_REPEATED_INPUT),
                 .message = arena_format(arena,
                                         "\"%s\" holds the same samples as \"%s\", so they count twice. Name each run "
                                         "once.",
                                         recording->name, earlier->name)});
}

static void tally_thread(struct attribution *attribution, const struct sample *sample)
{
    struct map *tallies = &attribution->walks.thread_tallies;
    uint64_t thread = thread_key(sample->pid, sample->tid);
    for (size_t kind = 0; attribution->recording->walks.count && kind < COUNT_OF(attribution->block_tallies); kind++)
        map_set(tallies, thread, kind, map_get(tallies, thread, kind) + attribution->block_tallies[kind]);
    memset(attribution->block_tallies, 0, sizeof attribution->block_tallies);
}

static void attribute_walks(struct attribution *attribution)
{
    struct selected_walks *walks = &attribution->walks;
    struct profile_builder *builder = attribution->builder;
    walks->operations = saturating_subtract(profile_operations(attribution->profile), builder->earlier_operations);
    walks->first_thread = builder->earlier_threads;
    vector_each (walk, &attribution->recording->walks)
        if (windows_hold(walks->windows, walk->time) &&
            thread_is_selected(attribution, &(struct sample){.time = walk->time, .tid = (uint32_t)walk->tid}))
            selected_walks_add(walks, walk);
    work_estimate_add(walks);
    walk_sums_add(walks, &builder->codes, &attribution->spaces, &builder->observed_sums);
}

uint64_t attribute_samples(struct profile_builder *builder, const struct loaded_recording *recording,
                           const window_list *windows, const struct map *columns)
{
    struct profile *profile = builder->profile;
    struct attribution attribution = {
        .builder = builder,
        .profile = profile,
        .recording = recording,
        .idle.profile = profile,
        .roles = {.recording = recording, .threads = &attribution.threads},
        .walks = {.profile = profile, .recording = recording, .windows = windows},
        .stacks = {.codes = &builder->codes, .calls = &builder->calls, .spaces = &attribution.spaces}};
    address_spaces_build(&attribution.spaces, recording);
    thread_history_build(&attribution.threads, recording);
    AUTO(vector_free) sample_vector block = {0};
    AUTO_FREE struct counter_scale *scales = counter_scales_find(profile, recording, windows, columns);
    uint64_t last_time = 0, digest = 0;
    struct record record;
    for (struct sample_pass pass = sample_pass_start(recording); sample_pass_next(&pass, &record);) {
        if (record.type == RECORD_WAITS && !profile->selection.waits)
            keep_waits(&attribution, record.samples, windows);
        if (record.type != (profile->selection.waits ? RECORD_WAITS : RECORD_SAMPLES))
            continue;
        uint64_t column = samples_decode(record.samples, &block, &attribution.stacks.tree) && block.count
                              ? map_get(columns, block.items->event, 0)
                              : 0;
        profile->damage.records += !column;
        if (!column--)
            continue;
        struct profile_event *event = &profile->events.items[column];
        stack_resolver_start_block(&attribution.stacks);
        struct tally before = event->total;
        struct block_sums sums = scale_and_sum(&block, &scales[column]);
        event->exact_samples += sums.exact_samples;
        tally_add(&event->unfiltered, sums.tally);
        digest += sums.digest;
        last_time = MAX(last_time, sums.span.end - 1);
        attribute_block(&attribution, &block, (uint16_t)column, sums.span, windows);
        tally_thread(&attribution, block.items);
        add_to_pmu(event, recording, block.items->event,
                   (struct tally){.samples = event->total.samples - before.samples,
                                  .weight = event->total.weight - before.weight});
    }
    if (!profile->selection.waits)
        attribute_walks(&attribution);
    check_for_repeat(builder, recording, digest);
    selected_walks_free(&attribution.walks);
    stack_resolver_free(&attribution.stacks);
    address_spaces_free(&attribution.spaces);
    vector_free(&attribution.threads);
    arena_free(&attribution.arena);
    map_free(&attribution.lookups);
    map_free(&attribution.address_numbers);
    map_free(&attribution.listed_threads);
    map_free(&attribution.idle_threads);
    map_free(&attribution.wait_numbers);
    idle_judge_free(&attribution.idle);
    role_finder_free(&attribution.roles);
    return last_time;
}
