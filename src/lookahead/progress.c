#include "lookahead/progress.h"

#include "base/clock.h"

#define STALL_LIMIT (2 * SECOND)
#define COPY_PATIENCE (20 * MILLISECOND)
/* No processor runs more instructions in a nanosecond. */
#define HIGHEST_SPEED 50.0

/*
 * A loop that restarts about once between two samples can seem to creep forwards. It does not keep that up for long, so
 * a counter must advance this often for each restart.
 */
enum { ADVANCES_FOR_A_RESTART = 50, FEWEST_ADVANCES = 8, CONVINCING_ADVANCES = 24 };
enum { MISS_LIMIT = 4, RESTART_LIMIT = 3, UNSEEN_LIMIT = 3 };

static double step_length(const struct watched_counter *watched)
{
    return (double)watched->counter.row.instructions / (double)watched->counter.row.steps;
}

static bool is_steady(const struct watched_counter *watched)
{
    return !watched->is_shared && watched->advances >= FEWEST_ADVANCES &&
           watched->advances >= watched->restarts * ADVANCES_FOR_A_RESTART;
}

static bool is_convincing(const struct watched_counter *watched)
{
    return !watched->is_shared && !watched->restarts && watched->advances >= CONVINCING_ADVANCES;
}

const struct counter *progress_known_counter(const struct progress *progress)
{
    for (size_t i = 0; i < progress->count; i++)
        if (is_convincing(&progress->watched[i]))
            return &progress->watched[i].counter;
    return NULL;
}

static void drop_useless(struct progress *progress, uint64_t time)
{
    size_t kept = 0;
    for (const struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count;
         watched++)
        if ((watched->restarts < RESTART_LIMIT || is_steady(watched)) && watched->unseen < UNSEEN_LIMIT &&
            watched->moved_at + STALL_LIMIT > time)
            progress->watched[kept++] = *watched;
    progress->count = kept;
}

static struct watched_counter *find_or_add(struct progress *progress, const struct counter *counter, uint64_t time)
{
    for (struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count; watched++)
        if (watched->counter.row.address == counter->row.address && watched->counter.place == counter->place &&
            watched->counter.slot == counter->slot && (watched->counter.step == counter->step || !counter->step))
            return watched;
    if (progress->count == WATCHED_LIMIT || !counter->step)
        return NULL;
    progress->watched[progress->count] = (struct watched_counter){.counter = *counter, .moved_at = time};
    return &progress->watched[progress->count++];
}

static void add_row(struct observations *out, const struct observed_counter *row)
{
    vector_each (known, &out->counters)
        if (known->address == row->address)
            return;
    vector_push(&out->counters, *row);
}

/* A new counter gets a row only if no other is known, or if short walks could not measure it later. */
void progress_add_walk(struct progress *progress, const struct counter *counters, size_t count, uint64_t length,
                       uint64_t time, struct observations *out)
{
    for (struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count; watched++)
        watched->unseen += (double)length >= STEPS_IN_A_FAIR_WALK * step_length(watched);
    drop_useless(progress, time);
    bool is_known = progress_known_counter(progress);
    for (const struct counter *counter = counters; counter < counters + count; counter++) {
        struct watched_counter *watched = find_or_add(progress, counter, time);
        if (!watched)
            continue;
        watched->counter.row = counter->row;
        watched->unseen = 0;
        if (watched->advances >= FEWEST_ADVANCES || (!is_known && !watched->restarts) ||
            step_length(watched) * STEPS_IN_A_FAIR_WALK * 4 > (double)length)
            add_row(out, &counter->row);
    }
}

void progress_exclude_shared(struct progress *first, struct progress *second)
{
    for (struct watched_counter *a = first->watched; a < first->watched + first->count; a++)
        for (struct watched_counter *b = second->watched; b < second->watched + second->count; b++)
            if (!a->counter.slot && !b->counter.slot && a->counter.place == b->counter.place)
                a->is_shared = b->is_shared = true;
}

/* `is_sure` is false where the place may well hold something else, as a register does in another frame. */
static void take_reading(struct watched_counter *watched, uint64_t value, uint64_t time, bool is_sure)
{
    const struct counter *counter = &watched->counter;
    int64_t change = sign_extended(value - watched->value, 8U * counter->size);
    int64_t steps = change == INT64_MIN || change % counter->step ? -1 : change / counter->step;
    if (time <= watched->time || (watched->time && !steps))
        return;
    uint64_t elapsed = time - watched->time;
    if (watched->time && steps > 0 && (double)(steps - 1) * step_length(watched) <= HIGHEST_SPEED * (double)elapsed) {
        watched->steps += (uint64_t)steps;
        watched->counted += elapsed;
        watched->advances++;
        watched->moved_at = time;
    } else if (!is_sure || (watched->time && ++watched->misses < MISS_LIMIT)) {
        return;
    } else if (watched->time) {
        watched->lost += elapsed;
        watched->restarts++;
    }
    watched->value = value;
    watched->time = time;
    watched->misses = 0;
}

static void extend_period(struct progress *progress, uint64_t time)
{
    progress->from = progress->from ? progress->from : time;
    progress->until = MAX(progress->until, time);
}

void progress_add_sample(struct progress *progress, const struct snapshot *snapshot, uint8_t stack_pointer)
{
    const struct thread_registers *registers = &snapshot->registers;
    uint64_t time = snapshot->sample.time, top = registers->values[stack_pointer];
    if (!progress->count || !registers_know(registers, stack_pointer))
        return;
    extend_period(progress, time);
    for (struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count;
         watched++) {
        const struct counter *counter = &watched->counter;
        uint64_t offset = counter->place - top, value = 0;
        if (counter->slot && registers_know(registers, counter->slot - SLOT_REGISTERS)) {
            /* A register that no callee uses is never seen in its own frame, if that has few samples. */
            bool is_sure = top == counter->place || !watched->time || watched->advances < FEWEST_ADVANCES;
            take_reading(watched, registers->values[counter->slot - SLOT_REGISTERS], time, is_sure);
        } else if (!counter->slot && offset < snapshot->stack.size && snapshot->stack.size - offset >= counter->size) {
            memcpy(&value, snapshot->stack.data + offset, counter->size);
            take_reading(watched, value, watched->copied_at = time, true);
        }
    }
}

void progress_read_memory(struct progress *progress, struct memory_source source, uint64_t now)
{
    for (struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count;
         watched++) {
        uint64_t value = 0;
        if (watched->counter.slot || watched->copied_at + COPY_PATIENCE > now ||
            watched->counter.place % watched->counter.size ||
            !source.read(source.context, watched->counter.place, &value, watched->counter.size))
            continue;
        /* These readings are far apart, so the first that makes no sense is a restart. */
        watched->misses = MISS_LIMIT;
        take_reading(watched, value, now, true);
        extend_period(progress, now);
    }
}

/* Among counters that were in sight for about as long, one that has never restarted is the outer loop's. */
static bool is_better(const struct watched_counter *watched, const struct watched_counter *best)
{
    if (!is_steady(watched) || !watched->steps)
        return false;
    if (!best || (double)watched->counted > 1.1 * (double)best->counted)
        return true;
    return (double)best->counted <= 1.1 * (double)watched->counted && !watched->restarts && best->restarts;
}

bool progress_take_record(struct progress *progress, bool restarts, struct progress_record *record)
{
    const struct watched_counter *best = NULL;
    for (const struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count;
         watched++)
        best = is_better(watched, best) ? watched : best;
    if (best)
        *record = (struct progress_record){.from = progress->from,
                                           .duration = progress->until - progress->from,
                                           .address = best->counter.row.address,
                                           .steps = best->steps,
                                           .counted = best->counted,
                                           .lost = best->lost};
    for (struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count;
         watched++) {
        watched->steps = watched->counted = watched->lost = 0;
        watched->time = restarts ? 0 : watched->time;
    }
    progress->from = restarts ? 0 : progress->until;
    return best;
}

void progress_forgive_restarts(struct progress *progress)
{
    for (struct watched_counter *watched = progress->watched; watched < progress->watched + progress->count; watched++)
        if (watched->restarts && !is_steady(watched))
            watched->advances = watched->restarts = 0;
}
