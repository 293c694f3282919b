/* Growable bytes, for building records and text. A zeroed struct is an empty buffer. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

struct buffer {
    uint8_t *data;
    size_t size, capacity;
};

/* Makes room for `size` more bytes and returns where they go. The caller adds what it used to buffer->size. */
NEVER_NULL uint8_t *buffer_reserve(struct buffer *buffer, size_t size);

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_byte(struct buffer *buffer, uint8_t byte);
void buffer_add_u32(struct buffer *buffer, uint32_t value);
void buffer_add_varint(struct buffer *buffer, uint64_t value);
void buffer_add_signed(struct buffer *buffer, int64_t value);
/* Appends a string with its NUL. NULL is stored as "". */
void buffer_add_string(struct buffer *buffer, const char *text);
/* Appends the size as a varint, and then the bytes. */
void buffer_add_blob(struct buffer *buffer, struct bytes blob);

/* These append text without a NUL. */
void buffer_print(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns the contents as a string, which is valid until the buffer changes. */
NEVER_NULL char *buffer_text(struct buffer *buffer);

void buffer_drop_front(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){.data = buffer->data, .size = buffer->size};
}
