#include "formats/untimed_code.h"

#include "base/clock.h"
#include "base/text.h"

static struct bytes keep(struct untimed_code *list, struct bytes bytes)
{
    return (struct bytes){.data = bytes.size ? arena_copy(&list->arena, bytes.data, bytes.size) : NULL,
                          .size = bytes.size};
}

void untimed_code_add(struct untimed_code *list, const struct code_load *load)
{
    struct code_load *copy = arena_copy(&list->arena, load, sizeof *load);
    copy->code.name = arena_copy(&list->arena, load->code.name, strlen(load->code.name) + 1);
    copy->bytes = keep(list, load->bytes);
    copy->lines = keep(list, load->lines);
    vector_push(&list->loads, copy);

    uint64_t start = load->code.address, end = start + load->code.size;
    const struct range *shared;
    for (uint64_t at = start; (shared = range_map_first(&list->owners, at, end)); at = shared->end) {
        struct code_record *earlier = &((struct code_load *)shared->value)->code;
        if (earlier->flags & CODE_UNTIMED || !text_equal(earlier->name, copy->code.name)) {
            earlier->flags |= CODE_UNTIMED;
            copy->code.flags |= CODE_UNTIMED;
        }
    }
    range_map_set(&list->owners, start, end, copy);
}

void untimed_code_seen(struct untimed_code *list, uint64_t from, uint64_t until)
{
    uint64_t step = saturating_subtract(until, from) / (list->loads.count - list->timed + 1), time = from;
    for (; list->timed < list->loads.count; list->timed++) {
        struct code_record *code = &list->loads.items[list->timed]->code;
        code->time = code->lateness = time += step;
    }
}

bool untimed_code_is_intact(const struct untimed_code *list, const struct code_load *load)
{
    uint64_t start = load->code.address, end = start + load->code.size;
    const struct range *owned = range_map_first(&list->owners, start, end);
    return owned && owned->value == load && owned->start == start && owned->end == end;
}

void untimed_code_set_bytes(struct untimed_code *list, struct code_load *load, struct bytes bytes)
{
    load->bytes = keep(list, bytes);
}

void untimed_code_free(struct untimed_code *list)
{
    vector_free(&list->loads);
    range_map_free(&list->owners);
    arena_free(&list->arena);
    *list = (struct untimed_code){0};
}
