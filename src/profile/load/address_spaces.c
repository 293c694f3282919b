#include "profile/load/address_spaces.h"

#include "base/clock.h"
#include "base/text.h"
#include "recording/copy_mapping.h"
#include "recording/inherited_code.h"

/* For this long after its unload, code still gets the samples that nothing else claims. */
#define UNLOAD_GRACE (100 * MILLISECOND)

/* The forks of a damaged recording may form a circle. */
enum { FORK_CHAIN_LIMIT = 4096 };

struct address_space {
    uint64_t pid, time;
    uint64_t parent_pid; /* This is 0 after an exec. */
    bool is_assumed;     /* The process's beginning was not recorded, so it counts from time 0. */
    struct span_index mappings, generated;
    /* This tells, by the id of an ancestor's code and a cell, from what time on the process had other bytes. */
    struct map not_inherited;
};

static int by_pid_and_time(const void *left, const void *right)
{
    const struct address_space *a = left, *b = right;
    ORDER_BY(a->pid, b->pid);
    ORDER_BY(a->time, b->time);
    ORDER_BY(b->is_assumed, a->is_assumed);
    ORDER_BY(b->parent_pid, a->parent_pid);
    return 0;
}

/* The answer for `now` holds only on that side of a change. */
static void narrow(struct address_owner *owner, uint64_t now, uint64_t change)
{
    if (change <= now)
        owner->from = MAX(owner->from, change);
    else
        owner->until = MIN(owner->until, change);
}

static struct address_space *space_at(const struct address_spaces *spaces, uint64_t pid, uint64_t time,
                                      struct address_owner *owner)
{
    size_t begun =
        vector_partition(&spaces->all, space, space->pid < pid || (space->pid == pid && space->time <= time));
    struct address_space *space =
        begun && spaces->all.items[begun - 1].pid == pid ? &spaces->all.items[begun - 1] : NULL;
    if (owner && space)
        narrow(owner, time, space->time);
    if (owner && begun < spaces->all.count && spaces->all.items[begun].pid == pid)
        narrow(owner, time, spaces->all.items[begun].time);
    return space;
}

static void assume_process(struct address_spaces *spaces, struct map *assumed, uint64_t pid)
{
    if (!map_get(assumed, pid, 0))
        vector_push(&spaces->all, {.pid = pid, .is_assumed = true});
    map_set(assumed, pid, 0, 1);
}

static void add_not_inherited(struct address_space *space, const struct mapping_record *mapping)
{
    uint64_t cell = mapping->address / HEIR_CELL_SIZE,
             known = map_get(&space->not_inherited, mapping->file_offset, cell);
    if (!known || mapping->time < known)
        map_set(&space->not_inherited, mapping->file_offset, cell, MAX(mapping->time, 1));
}

void address_spaces_build(struct address_spaces *spaces, const struct loaded_recording *recording)
{
    spaces->recording = recording;
    AUTO(map_free) struct map assumed = {0};
    vector_each (fork, &recording->forks)
        if (fork->pid != fork->parent_pid)
            vector_push(&spaces->all, {.pid = fork->pid, .time = fork->time, .parent_pid = fork->parent_pid});
    vector_each (exec, &recording->execs)
        vector_push(&spaces->all, {.pid = exec->pid, .time = exec->time});
    vector_each (mapping, &recording->mappings)
        assume_process(spaces, &assumed, mapping->pid);
    vector_each (code, &recording->codes)
        assume_process(spaces, &assumed, (*code)->record.pid);
    vector_sort(&spaces->all, by_pid_and_time);

    vector_each (mapping, &recording->mappings) {
        struct address_space *space = space_at(spaces, mapping->pid, mapping->time, NULL);
        if (text_equal(mapping->path, NOT_INHERITED_PATH))
            add_not_inherited(space, mapping);
        else
            span_index_add(&space->mappings, mapping->address, mapping->size, mapping->time, mapping);
    }
    vector_each (code, &recording->codes) {
        const struct code_record *record = &(*code)->record;
        if (!record->module)
            span_index_add(&space_at(spaces, record->pid, record->time, NULL)->generated, record->address, record->size,
                           record->time, *code);
    }
}

static void in_module(const struct address_spaces *spaces, uint64_t id, uint64_t file_offset,
                      struct address_owner *owner)
{
    struct stored_module *module = loaded_recording_module(spaces->recording, id);
    const struct span *function = module ? span_index_find(&module->functions, file_offset, 0).latest : NULL;
    owner->module = module;
    owner->code = function ? function->value : NULL;
    owner->offset = file_offset - (function ? function->start : 0);
    owner->gap = function ? GAP_NONE : GAP_NOT_STORED;
}

static bool in_generated(const struct span *span, uint64_t address, bool is_guess, struct address_owner *owner)
{
    owner->code = span->value;
    owner->offset = address - span->start;
    owner->gap = GAP_NONE;
    owner->is_guess = is_guess || owner->code->record.flags & CODE_UNTIMED;
    return true;
}

static struct span_pair find_spans(struct span_index *index, uint64_t address, uint64_t time,
                                   struct address_owner *owner)
{
    struct span_pair found = span_index_find(index, address, time);
    if (found.latest)
        narrow(owner, time, found.latest->time);
    if (found.next)
        narrow(owner, time, found.next->time);
    return found;
}

static bool is_copy(const struct mapping_record *mapping)
{
    return mapping->module && text_equal(mapping->path, COPY_MAPPING_PATH);
}

/*
 * Generated code is reported late. So a sample belongs to the code that was live then; else to the next code there,
 * if that may have been running already; else to the code that had only just gone.
 */
static bool find_in_space(const struct address_spaces *spaces, struct address_space *space, uint64_t address,
                          uint64_t time, struct address_owner *owner)
{
    const struct span *mapped = find_spans(&space->mappings, address, time, owner).latest;
    const struct mapping_record *mapping = mapped ? mapped->value : NULL;
    bool is_file = mapping && mapping->module && !is_copy(mapping);
    struct span_pair generated = find_spans(&space->generated, address, time, owner);
    const struct stored_code *latest = generated.latest ? generated.latest->value : NULL;
    const struct stored_code *next = generated.next ? generated.next->value : NULL;
    uint64_t gone = latest ? latest->unload_time : 0, forgotten = latest ? saturating_add(gone, UNLOAD_GRACE) : 0;
    uint64_t may_begin = next ? saturating_subtract(next->record.time, next->record.lateness) : TIME_NEVER;
    narrow(owner, time, gone);
    narrow(owner, time, forgotten);
    narrow(owner, time, may_begin);

    if (latest && time < gone && !(is_file && mapping->time > latest->record.time))
        return in_generated(generated.latest, address, false, owner);
    if (is_file) {
        owner->path = mapping->path;
        in_module(spaces, mapping->module, address - mapping->address + mapping->file_offset, owner);
        return true;
    }
    if (next && time >= may_begin)
        return in_generated(generated.next, address, time < forgotten, owner);
    if (latest && time < forgotten)
        return in_generated(generated.latest, address, true, owner);
    if (mapping)
        owner->gap = GAP_UNDESCRIBED;
    return false;
}

/* A perf map has no times, so what a process described before an exec may have been read, and dated, only after it. */
static bool find_dated_after_exec(const struct address_spaces *spaces, struct address_space *space, uint64_t address,
                                  struct address_owner *owner)
{
    const struct address_space *end =
        spaces->all.items + MIN(spaces->all.count, (size_t)(space - spaces->all.items) + INHERITED_CODE_DEPTH);
    for (struct address_space *later = space + 1; later < end && later->pid == space->pid && !later->parent_pid;
         later++) {
        const struct span *first = span_index_find(&later->generated, address, 0).next;
        const struct stored_code *code = first ? first->value : NULL;
        if (code && code->record.lateness >= code->record.time)
            return in_generated(first, address, false, owner);
    }
    return false;
}

/*
 * A forked child has what its ancestors had at that moment. Its own mapping of anonymous memory may be only a change
 * of protection, so their generated code still counts there, unless they mapped that memory after the fork.
 */
static bool find_inherited(const struct address_spaces *spaces, const struct address_space *child, uint64_t address,
                           struct address_owner *inherited)
{
    enum sampling_method method = spaces->recording->properties.method;
    bool mappings_are_late = method == SAMPLED_BY_TIMER || method == SAMPLED_BY_DTRACE;
    bool is_anonymous = inherited->gap == GAP_UNDESCRIBED;
    for (int depth = 0; child->parent_pid && depth < FORK_CHAIN_LIMIT; depth++) {
        struct address_space *parent = space_at(spaces, child->parent_pid, child->time, NULL);
        if (!parent)
            return false;
        struct span_pair mapped = span_index_find(&parent->mappings, address, child->time);
        if (find_in_space(spaces, parent, address, child->time, inherited) ||
            (inherited->gap == GAP_UNDESCRIBED && find_dated_after_exec(spaces, parent, address, inherited))) {
            bool is_generated = !inherited->module && inherited->code;
            if (is_generated && depth >= INHERITED_CODE_DEPTH)
                return false;
            return !is_anonymous || (is_generated && (mappings_are_late || mapped.latest || !mapped.next));
        }
        is_anonymous |= inherited->gap == GAP_UNDESCRIBED;
        child = parent;
    }
    return false;
}

/* Tells whether the child's memory was seen to differ from the code that it would have inherited. */
static bool has_other_bytes(const struct address_space *child, const struct stored_code *code,
                            const struct sample *sample, struct address_owner *owner)
{
    uint64_t since = code ? map_get(&child->not_inherited, code->record.id, sample->address / HEIR_CELL_SIZE) : 0;
    if (since)
        narrow(owner, sample->time, since);
    return since && since <= sample->time;
}

/* A child may have run its ancestor's code before its own, unless the time of its own is known to be earlier. */
static void doubt_if_inherited(const struct address_spaces *spaces, const struct address_space *child,
                               const struct sample *sample, struct address_owner *owner)
{
    const struct code_record *own = owner->code && !owner->module ? &owner->code->record : NULL;
    if (!own || (own->time > child->time && own->time <= sample->time))
        return;
    struct address_owner inherited = {.gap = GAP_UNDESCRIBED};
    owner->is_guess |= find_inherited(spaces, child, sample->address, &inherited) &&
                       !text_equal(inherited.code->record.name, own->name) &&
                       !has_other_bytes(child, inherited.code, sample, owner);
}

/* This is the last resort, since a JIT that describes its code may have copied it from a template. */
static void find_copy(const struct address_spaces *spaces, struct address_space *space, uint64_t address, uint64_t time,
                      struct address_owner *owner)
{
    for (int depth = 0; space && depth < FORK_CHAIN_LIMIT; depth++) {
        const struct span *mapped = span_index_find(&space->mappings, address, time).latest;
        const struct mapping_record *mapping = mapped ? mapped->value : NULL;
        if (mapping && is_copy(mapping))
            in_module(spaces, mapping->module, address - mapping->address + mapping->file_offset, owner);
        if (mapping || !space->parent_pid)
            return;
        time = space->time;
        space = space_at(spaces, space->parent_pid, time, NULL);
    }
}

struct address_owner address_spaces_find(struct address_spaces *spaces, const struct sample *sample)
{
    struct address_owner owner = {.gap = GAP_UNMAPPED, .offset = sample->address, .until = TIME_NEVER};
    if (sample->mode == MODE_OTHER) {
        owner.gap = GAP_GUEST;
    } else if (sample->mode == MODE_KERNEL) {
        in_module(spaces, MODULE_KERNEL, sample->address, &owner);
        if (!owner.code)
            owner.gap = owner.module && owner.module->record.problem ? GAP_KERNEL_HIDDEN : GAP_KERNEL_UNNAMED;
    } else {
        struct address_space *space = space_at(spaces, sample->pid, sample->time, &owner);
        if (!space)
            return owner;
        if (find_in_space(spaces, space, sample->address, sample->time, &owner)) {
            doubt_if_inherited(spaces, space, sample, &owner);
            return owner;
        }
        struct address_owner inherited = owner;
        if (find_inherited(spaces, space, sample->address, &inherited) &&
            !has_other_bytes(space, inherited.code, sample, &owner)) {
            inherited.from = owner.from;
            inherited.until = owner.until;
            return inherited;
        }
        owner.gap = inherited.gap == GAP_UNMAPPED ? GAP_UNMAPPED : GAP_UNDESCRIBED;
        find_copy(spaces, space, sample->address, sample->time, &owner);
    }
    return owner;
}

void address_spaces_free(struct address_spaces *spaces)
{
    vector_each (space, &spaces->all) {
        span_index_free(&space->mappings);
        span_index_free(&space->generated);
        map_free(&space->not_inherited);
    }
    vector_free(&spaces->all);
}
