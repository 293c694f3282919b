/* A growable buffer for agents. Inside someone else's program, no memory is a failed record and never an exit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is empty. */
struct scratch {
    uint8_t *data;
    size_t size, capacity;
    bool failed;
};

void scratch_add(struct scratch *scratch, const void *bytes, size_t size);
void scratch_add_varint(struct scratch *scratch, uint64_t value);
/* With its NUL, and cut to the recording's limit. NULL is "". */
void scratch_add_string(struct scratch *scratch, const char *text);
void scratch_add_scratch(struct scratch *scratch, const struct scratch *other);
void scratch_free(struct scratch *scratch);
