#include "profile/select/attribution.h"

#include "base/clock.h"
#include "base/text.h"

#include "profile/load/thread_history.h"
#include "profile/select/stack_resolver.h"
#include "recording/diagnostic_kinds.h"

enum { LISTED_THREAD_LIMIT = 30 };

/* Where the last sample at an address went, and for what times that holds. */
struct last_lookup {
    uint64_t from, until;
    struct code *code;
    uint32_t index; /* This is an index into the code's sampled addresses. */
    bool is_guess;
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
    struct arena arena;
    struct map lookups, address_numbers, listed_threads;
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
    list_thread(attribution, names->runtime ? names->runtime : names->system);
    char *end;
    return (names->system && text_matches(glob, names->system)) ||
           (names->runtime && text_matches(glob, names->runtime)) || (strtoull(glob, &end, 10) == sample->tid && !*end);
}

static struct last_lookup find_sampled_address(struct attribution *attribution, const struct sample *sample,
                                               uint16_t event, bool exact)
{
    struct address_owner owner = address_spaces_find(&attribution->spaces, sample);
    struct code_offset at = code_for_owner(&attribution->builder->codes, &owner, sample->pid);
    at.code->pid = !at.code->sampled_addresses.count || at.code->pid == sample->pid ? sample->pid : 0;
    if (!at.code->process_name)
        at.code->process_name = thread_history_at(&attribution->threads, sample->pid, sample->time)->system;
    uint64_t key = (uint64_t)at.offset << 32 | (uint64_t)event << 1 | exact;
    uint64_t number = map_get(&attribution->address_numbers, at.code->number, key);
    if (!number) {
        vector_push(&at.code->sampled_addresses, {.offset = at.offset, .event = event, .exact = exact});
        map_set(&attribution->address_numbers, at.code->number, key, number = at.code->sampled_addresses.count);
    }
    return (struct last_lookup){.from = owner.from,
                                .until = owner.until,
                                .code = at.code,
                                .index = (uint32_t)number - 1,
                                .is_guess = owner.is_guess};
}

static void add_detail(struct attribution *attribution, const struct sample *sample, size_t index,
                       const struct last_lookup *lookup)
{
    struct profile *profile = attribution->profile;
    const struct sampled_address *address = &lookup->code->sampled_addresses.items[lookup->index];
    struct call_path path = {.code = lookup->code,
                             .offset = address->offset,
                             .event = address->event,
                             .exact = address->exact,
                             .tally = {.samples = 1, .weight = sample->period}};
    stack_resolver_find(&attribution->stacks, sample, index, &path);
    uint32_t number = calls_builder_add_path(&attribution->builder->calls, path);
    if (profile->detail < DETAIL_TIMELINE)
        return;
    const struct thread_names *names = thread_history_at(&attribution->threads, sample->tid, sample->time);
    struct timeline_thread thread = {
        .name = names->runtime ? names->runtime : names->system, .pid = sample->pid, .tid = sample->tid};
    timeline_add_sample(&attribution->builder->timeline,
                        saturating_subtract(sample->time, attribution->recording->start), thread, number, path.tally);
}

/* `index` is the sample's position in its block. */
static void attribute(struct attribution *attribution, const struct sample *sample, size_t index, uint16_t column)
{
    struct profile_event *event = &attribution->profile->events.items[column];
    bool exact = sample->exact || event->flags & EVENT_NO_SKID;
    uint64_t context = (uint64_t)sample->pid << 32 | (uint64_t)column << 8 | (uint64_t)sample->mode << 1 | exact;
    struct last_lookup *lookup = map_get_pointer(&attribution->lookups, sample->address, context);
    if (!lookup) {
        lookup = arena_zeroed(&attribution->arena, 1, sizeof *lookup);
        map_set_pointer(&attribution->lookups, sample->address, context, lookup);
    }
    if (!lookup->code || sample->time < lookup->from || sample->time >= lookup->until)
        *lookup = find_sampled_address(attribution, sample, column, exact);
    struct tally one = {.samples = 1, .weight = sample->period};
    tally_add(&lookup->code->sampled_addresses.items[lookup->index].tally, one);
    tally_add(&event->total, one);
    if (lookup->is_guess)
        tally_add(&event->guessed, one);
    if (attribution->profile->detail >= DETAIL_PATHS || attribution->stacks.tree.innermost.count)
        add_detail(attribution, sample, index, lookup);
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
static uint64_t digest_of(const struct sample *sample)
{
    const uint64_t marks[] = {sample->time ? sample->time / MICROSECOND : sample->address, sample->tid};
    return hash_bytes(marks, sizeof marks);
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

uint64_t attribute_samples(struct profile_builder *builder, const struct loaded_recording *recording,
                           const window_list *windows, const struct map *columns)
{
    struct profile *profile = builder->profile;
    struct attribution attribution = {
        .builder = builder,
        .profile = profile,
        .recording = recording,
        .stacks = {.codes = &builder->codes, .calls = &builder->calls, .spaces = &attribution.spaces}};
    address_spaces_build(&attribution.spaces, recording);
    thread_history_build(&attribution.threads, recording);
    AUTO(vector_free) sample_vector block = {0};
    uint64_t last_time = 0, digest = 0;
    struct record record;
    reader_rewind(recording->reader);
    while (reader_next(recording->reader, &record)) {
        if (record.type != RECORD_SAMPLES)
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
        vector_each (sample, &block) {
            sample->period = MAX(sample->period, 1);
            digest += digest_of(sample);
            last_time = MAX(last_time, sample->time);
            tally_add(&event->unfiltered, (struct tally){.samples = 1, .weight = sample->period});
            if (windows_hold(windows, sample->time) && thread_is_selected(&attribution, sample))
                attribute(&attribution, sample, (size_t)(sample - block.items), (uint16_t)column);
        }
        add_to_pmu(event, recording, block.items->event,
                   (struct tally){.samples = event->total.samples - before.samples,
                                  .weight = event->total.weight - before.weight});
    }
    check_for_repeat(builder, recording, digest);
    stack_resolver_free(&attribution.stacks);
    address_spaces_free(&attribution.spaces);
    vector_free(&attribution.threads);
    arena_free(&attribution.arena);
    map_free(&attribution.lookups);
    map_free(&attribution.address_numbers);
    map_free(&attribution.listed_threads);
    return last_time;
}
