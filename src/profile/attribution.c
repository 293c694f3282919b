#include "profile/attribution.h"

#include "base/clock.h"
#include "base/text.h"
#include "profile/codes.h"
#include "profile/stack_resolver.h"
#include "profile/threads.h"

enum { LISTED_THREAD_LIMIT = 30 };

/* Where the last sample at an address went, and for what times that holds. */
struct shortcut {
    uint64_t from, until;
    struct code *code;
    uint32_t spot;
    bool is_guess;
};

struct attribution {
    struct profile *profile;
    const struct contents *contents;
    struct address_spaces spaces;
    thread_history threads;
    struct stack_resolver stacks;
    struct arena arena;
    struct map shortcuts, spots, listed_threads;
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

static struct shortcut find_spot(struct attribution *attribution, const struct sample *sample, uint16_t event,
                                 bool exact)
{
    struct place place = address_spaces_find(&attribution->spaces, sample);
    struct code_offset at = code_for_place(attribution->profile, attribution->contents, &place, sample->pid);
    at.code->pid = !at.code->spots.count || at.code->pid == sample->pid ? sample->pid : 0;
    if (!at.code->process_name)
        at.code->process_name = thread_history_at(&attribution->threads, sample->pid, sample->time)->system;
    uint64_t key = (uint64_t)at.offset << 32 | (uint64_t)event << 1 | exact;
    uint64_t number = map_get(&attribution->spots, at.code->number, key);
    if (!number) {
        vector_push(&at.code->spots, {at.offset, event, exact});
        map_set(&attribution->spots, at.code->number, key, number = at.code->spots.count);
    }
    return (struct shortcut){place.from, place.until, at.code, (uint32_t)number - 1, place.is_guess};
}

static void add_detail(struct attribution *attribution, const struct sample *sample, size_t index,
                       const struct shortcut *shortcut)
{
    struct profile *profile = attribution->profile;
    const struct spot *spot = &shortcut->code->spots.items[shortcut->spot];
    struct call_path path = {shortcut->code, spot->offset, spot->event, spot->exact, .tally = {1, sample->period}};
    stack_resolver_find(&attribution->stacks, sample, index, &path);
    uint32_t number = calls_add_path(&profile->calls, path);
    if (profile->detail < DETAIL_TIMELINE)
        return;
    const struct thread_names *names = thread_history_at(&attribution->threads, sample->tid, sample->time);
    struct timeline_thread thread = {names->runtime ? names->runtime : names->system, sample->pid, sample->tid};
    timeline_add_sample(&profile->timeline, saturating_subtract(sample->time, attribution->contents->start), thread,
                        number, path.tally);
}

/* `index` is the sample's place in its block. */
static void attribute(struct attribution *attribution, const struct sample *sample, size_t index, uint16_t column)
{
    struct profile_event *event = &attribution->profile->events.items[column];
    bool exact = sample->exact || event->flags & EVENT_NO_SKID;
    uint64_t context = (uint64_t)sample->pid << 32 | (uint64_t)column << 8 | (uint64_t)sample->mode << 1 | exact;
    struct shortcut *shortcut = map_get_pointer(&attribution->shortcuts, sample->address, context);
    if (!shortcut) {
        shortcut = arena_zeroed(&attribution->arena, 1, sizeof *shortcut);
        map_set_pointer(&attribution->shortcuts, sample->address, context, shortcut);
    }
    if (!shortcut->code || sample->time < shortcut->from || sample->time >= shortcut->until)
        *shortcut = find_spot(attribution, sample, column, exact);
    struct tally one = {1, sample->period};
    tally_add(&shortcut->code->spots.items[shortcut->spot].tally, one);
    tally_add(&event->total, one);
    if (shortcut->is_guess)
        tally_add(&event->guessed, one);
    if (attribution->profile->detail >= DETAIL_PATHS || attribution->stacks.tree.innermost.count)
        add_detail(attribution, sample, index, shortcut);
}

static void add_to_pmu(struct profile_event *event, const struct contents *contents, uint64_t id, struct tally tally)
{
    vector_each (recorded, &contents->events)
        vector_each (share, &event->pmus)
            if (recorded->id == id && recorded->pmu == share->pmu)
                tally_add(&share->tally, tally);
}

uint64_t attribute_samples(struct profile *profile, struct reader *reader, const struct contents *contents,
                           const window_list *windows, const struct map *columns)
{
    struct attribution attribution = {profile, contents, .stacks = {profile, &attribution.spaces}};
    address_spaces_build(&attribution.spaces, contents);
    thread_history_build(&attribution.threads, contents);
    AUTO(vector_free) sample_vector block = {0};
    uint64_t last_time = 0;
    struct record record;
    while (reader_next(reader, &record)) {
        if (record.type != RECORD_SAMPLES)
            continue;
        uint64_t column = samples_decode(record.samples, &block, &attribution.stacks.tree) && block.count
                              ? map_get(columns, block.items->event, 0)
                              : 0;
        profile->damaged_records += !column;
        if (!column--)
            continue;
        struct profile_event *event = &profile->events.items[column];
        stack_resolver_start_block(&attribution.stacks);
        struct tally before = event->total;
        vector_each (sample, &block) {
            sample->period = MAX(sample->period, 1);
            last_time = MAX(last_time, sample->time);
            tally_add(&event->unfiltered, (struct tally){1, sample->period});
            if (windows_hold(windows, sample->time) && thread_is_selected(&attribution, sample))
                attribute(&attribution, sample, (size_t)(sample - block.items), (uint16_t)column);
        }
        add_to_pmu(event, contents, block.items->event,
                   (struct tally){event->total.samples - before.samples, event->total.weight - before.weight});
    }
    stack_resolver_free(&attribution.stacks);
    address_spaces_free(&attribution.spaces);
    vector_free(&attribution.threads);
    arena_free(&attribution.arena);
    map_free(&attribution.shortcuts);
    map_free(&attribution.spots);
    map_free(&attribution.listed_threads);
    return last_time;
}
