#include "common/scratch.h"

#include "base/varint_layout.h"
#include "recording/name_layout.h"

#include <stdlib.h>
#include <string.h>

/* Most stay small, and malloc is fastest below a kilobyte. */
enum { FIRST_CAPACITY = 512, KEPT_CAPACITY_LIMIT = 256 << 10 };

static bool make_room(struct scratch *scratch, size_t size)
{
    if (!scratch->failed && scratch->capacity - scratch->size < size) {
        size_t capacity = 2 * scratch->capacity + size + FIRST_CAPACITY;
        uint8_t *data = realloc(scratch->data, capacity);
        scratch->failed = !data;
        if (data) {
            scratch->data = data;
            scratch->capacity = capacity;
        }
    }
    return !scratch->failed;
}

void scratch_add(struct scratch *scratch, const void *bytes, size_t size)
{
    if (size && make_room(scratch, size)) {
        memcpy(scratch->data + scratch->size, bytes, size);
        scratch->size += size;
    }
}

void scratch_add_varint(struct scratch *scratch, uint64_t value)
{
    if (make_room(scratch, VARINT_SIZE_LIMIT))
        scratch->size += varint_encode(scratch->data + scratch->size, value);
}

void scratch_add_string(struct scratch *scratch, const char *text)
{
    scratch_add(scratch, text, name_stored_length(text));
    scratch_add(scratch, "", 1);
}

void scratch_add_scratch(struct scratch *scratch, const struct scratch *other)
{
    scratch->failed |= other->failed;
    scratch_add(scratch, other->data, other->size);
}

void scratch_clear(struct scratch *scratch)
{
    if (scratch->capacity > KEPT_CAPACITY_LIMIT)
        scratch_free(scratch);
    scratch->size = 0;
    scratch->failed = false;
}

void scratch_free(struct scratch *scratch)
{
    free(scratch->data);
    *scratch = (struct scratch){0};
}
