/* Samples, and their stored form: one block for each thread and event, in delta-coded columns. */
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

enum sample_mode { MODE_USER, MODE_KERNEL, MODE_OTHER /* A hypervisor or a guest. */ };

struct sample {
    uint64_t time, address, period;
    uint32_t pid, tid;
    uint16_t event;
    uint8_t mode;
    bool exact; /* The address is that of the instruction that caused the event. */
};

typedef VECTOR(struct sample) sample_vector;

/* Encodes samples of one thread and event. Times are rounded up to `time_unit`, which saves their noisiest bits. */
void samples_encode(struct buffer *out, const struct sample *samples, size_t count, uint64_t time_unit);

/* Replaces the contents of `samples`. False if the block is malformed. */
bool samples_decode(struct bytes block, sample_vector *samples);
