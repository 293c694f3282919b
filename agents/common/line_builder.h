/* Builds a line table in the recording's encoding (docs/recording-format.md). All zeros is an empty one. */
#pragma once

#include "common/scratch.h"

struct line_builder {
    struct scratch methods, frames, ranges, bytecodes, faults;
    uint32_t method_count, frame_count, range_count, bytecode_count, fault_count;
    uint32_t last_offset, last_frame, last_described;
};

/* Methods are numbered from 0. */
uint32_t line_builder_add_method(struct line_builder *builder, const char *name, const char *signature,
                                 const char *file);

/* Frames are numbered from 1, and 0 is none. A line of 0 or a negative bci is not known. */
uint32_t line_builder_add_frame(struct line_builder *builder, uint32_t caller, uint32_t method, uint32_t line,
                                int32_t bci);

/* From `offset` on, the code is `frame`'s. Offsets must not decrease. */
void line_builder_add_range(struct line_builder *builder, uint32_t offset, uint32_t frame);

/* For the frame that was added last. `strings` is the bytecode's name and its detail, and is freed. */
void line_builder_add_bytecode(struct line_builder *builder, struct scratch *strings);

/* A fault at `offset` goes on at `handler`. */
void line_builder_add_fault(struct line_builder *builder, uint32_t offset, uint32_t handler);

/* Appends the table, if it has anything, and frees the builder. */
void line_builder_finish(struct line_builder *builder, struct scratch *out);
