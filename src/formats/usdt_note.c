#include "formats/usdt_note.h"

enum { NOTE_TYPE = 3 };

static struct bytes take_padded(struct cursor *section, uint32_t size)
{
    struct bytes bytes = cursor_take(section, size);
    size_t padding = -size % 4;
    cursor_take(section, padding <= cursor_left(section) ? padding : 0);
    return bytes;
}

bool usdt_note_next(struct cursor *section, struct usdt_note *note)
{
    static const uint8_t expected_owner[] = "stapsdt";
    while (cursor_left(section)) {
        uint32_t owner_size = cursor_u32(section), size = cursor_u32(section), type = cursor_u32(section);
        struct bytes owner = take_padded(section, owner_size);
        struct cursor body = cursor_over(take_padded(section, size));
        note->address = cursor_u64(&body);
        note->base = cursor_u64(&body);
        note->semaphore = cursor_u64(&body);
        note->provider = cursor_string(&body);
        note->name = cursor_string(&body);
        note->arguments = cursor_string(&body);
        if (type == NOTE_TYPE && !body.failed && *note->provider && *note->name &&
            bytes_equal(owner, (struct bytes){.data = expected_owner, .size = sizeof expected_owner}))
            return true;
    }
    return false;
}
