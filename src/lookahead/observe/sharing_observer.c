#include "lookahead/observe/sharing_observer.h"

#include "base/clock.h"

#define MEMORY_OF_TOUCHES (2 * SECOND)

enum { FEWEST_TOUCHES = 8, THREADS_OF_A_LINE = 4, LINE_LIMIT = 8192, KEPT_LIMIT = 16 };

struct line_history {
    struct line_touch touches[THREADS_OF_A_LINE];
};

/* A line that finds its slot taken wears the other down, so the slots end up with the busiest. */
void sharing_observer_take(struct sharing_observer *observer, const struct walk_slice *slice)
{
    memset(observer, 0, sizeof *observer);
    for (const struct walk_event *event = slice->events; event < slice->events + slice->event_count; event++) {
        /* A store under a mask is given at its full width, so its bytes are not known. */
        if (event->kind > EVENT_STORE || (event->is_secondary && event->size > sizeof(uint64_t)))
            continue;
        uint64_t line = event->address / CACHE_LINE_SIZE;
        struct line_touch *touch = &observer->lines[(line ^ line / BUSY_LINE_SLOTS) % BUSY_LINE_SLOTS];
        if (touch->line != line && touch->count > 1) {
            touch->count -= touch->count <= FEWEST_TOUCHES;
            continue;
        }
        if (touch->line != line)
            *touch = (struct line_touch){.line = line};
        if (!touch->address || (event->kind == EVENT_STORE && !touch->written_bytes))
            touch->address = event->site->address;
        *(event->kind == EVENT_STORE ? &touch->written_bytes : &touch->read_bytes) |=
            UINT64_MAX >> (CACHE_LINE_SIZE - event->size) << event->address % CACHE_LINE_SIZE;
        touch->count++;
    }
}

/* Memory passes from one thread to another all the time. It is shared only if the first then comes back to it. */
static void compare(struct line_history *history, struct line_touch touch, struct observations *out)
{
    struct line_touch *own = history->touches, *end = history->touches + THREADS_OF_A_LINE;
    for (struct line_touch *other = own; other < end; other++)
        own = other->tid == touch.tid || (own->tid != touch.tid && other->time < own->time) ? other : own;
    for (const struct line_touch *other = history->touches; other < end; other++)
        if (own->tid == touch.tid && own->time + MEMORY_OF_TOUCHES > touch.time && other->time > own->time &&
            (touch.written_bytes || other->written_bytes) && out->sharings.count < KEPT_LIMIT)
            vector_push(&out->sharings, {.address = touch.address,
                                         .read_bytes = touch.read_bytes,
                                         .written_bytes = touch.written_bytes,
                                         .other_tid = other->tid,
                                         .other_address = other->address,
                                         .other_read_bytes = other->read_bytes,
                                         .other_written_bytes = other->written_bytes});
    *own = touch;
}

void sharing_observer_finish(const struct sharing_observer *observer, struct touched_lines *touched,
                             const struct sample *start, struct observations *out)
{
    if (touched->by_line.count > LINE_LIMIT)
        touched_lines_free(touched);
    for (size_t i = 0; i < BUSY_LINE_SLOTS; i++) {
        struct line_touch touch = observer->lines[i];
        if (touch.count < FEWEST_TOUCHES)
            continue;
        struct line_history *history = map_get_pointer(&touched->by_line, touch.line, 0);
        if (!history)
            map_set_pointer(&touched->by_line, touch.line, 0,
                            history = arena_zeroed(&touched->arena, 1, sizeof *history));
        touch.time = start->time;
        touch.tid = start->tid;
        compare(history, touch, out);
    }
}

void touched_lines_free(struct touched_lines *touched)
{
    map_free(&touched->by_line);
    arena_free(&touched->arena);
    *touched = (struct touched_lines){0};
}
