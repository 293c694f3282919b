/*
 * A growable buffer for agents. Inside someone else's program, a lack of memory fails the record and never ends the
 * program.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed struct is empty. */
struct scratch {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

void scratch_add(struct scratch *scratch, const void *bytes, size_t size);
void scratch_add_varint(struct scratch *scratch, uint64_t value);
/* Appends a string with its NUL, cut to the recording's limit. NULL is stored as "". */
void scratch_add_string(struct scratch *scratch, const char *text);
void scratch_add_scratch(struct scratch *scratch, const struct scratch *other);
/* Empties it for another use. It keeps its memory, unless that is much. */
void scratch_clear(struct scratch *scratch);
void scratch_free(struct scratch *scratch);
