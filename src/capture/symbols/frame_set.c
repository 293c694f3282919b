#include "capture/symbols/frame_set.h"

uint32_t frame_set_add(struct frame_set *set, uint32_t caller, struct method_name name, const char *file, uint32_t line)
{
    struct line_table *table = set->table;
    uint64_t identity = hash_bytes(&name, sizeof name);
    uint64_t method = map_get(&set->methods, identity, (uintptr_t)file);
    if (!method) {
        vector_push(&table->methods, {.name = name.name, .signature = name.signature, .file = file});
        map_set(&set->methods, identity, (uintptr_t)file, method = table->methods.count);
    }
    uint64_t frame = map_get(&set->frames, method << 32 | line, caller);
    if (!frame) {
        vector_push(&table->frames, {.caller = caller, .method = (uint32_t)method - 1, .line = line, .bci = -1});
        map_set(&set->frames, method << 32 | line, caller, frame = table->frames.count);
    }
    return (uint32_t)frame - 1;
}

void frame_set_free(struct frame_set *set)
{
    map_free(&set->methods);
    map_free(&set->frames);
}
