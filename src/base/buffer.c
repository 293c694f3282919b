#include "base/buffer.h"

#include "base/varint_layout.h"
#include "base/vector.h"

uint8_t *buffer_reserve(struct buffer *buffer, size_t size)
{
    if (size > SIZE_MAX / 4)
        memory_exhausted();
    buffer->data = vector_grown(buffer->data, &buffer->capacity, buffer->size + size, 1);
    return buffer->data + buffer->size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

void buffer_add_byte(struct buffer *buffer, uint8_t byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

void buffer_add_u32(struct buffer *buffer, uint32_t value)
{
    for (int shift = 0; shift < 32; shift += 8)
        buffer_add_byte(buffer, (uint8_t)(value >> shift));
}

void buffer_add_varint(struct buffer *buffer, uint64_t value)
{
    buffer->size += varint_encode(buffer_reserve(buffer, VARINT_SIZE_LIMIT), value);
}

void buffer_add_signed(struct buffer *buffer, int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    buffer_add_varint(buffer, value < 0 ? ~doubled : doubled);
}

void buffer_add_string(struct buffer *buffer, const char *text)
{
    buffer_print(buffer, text ? text : "");
    buffer_add_byte(buffer, 0);
}

void buffer_add_blob(struct buffer *buffer, struct bytes blob)
{
    buffer_add_varint(buffer, blob.size);
    buffer_add(buffer, blob.data, blob.size);
}

void buffer_print(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = string_vformat(format, arguments);
    va_end(arguments);
    buffer_print(buffer, text);
}

char *buffer_text(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = 0;
    return (char *)buffer->data;
}

void buffer_drop_front(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (size && buffer->size)
        memmove(buffer->data, buffer->data + size, buffer->size);
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
