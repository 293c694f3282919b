/* Finds the caller of native code, and of generated code that is not HotSpot's. */
#pragma once

#include "unwind/walk.h"

/* Each of these returns false if it finds none. */
bool native_step_by_rule(struct walk *walk, const struct stack_frame *frame, const struct frame_rule *rule,
                         struct stack_frame *caller);

/* Goes by the code's instructions, and then by the frame pointer. */
bool native_step_by_guess(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller);

/* The frame must be at a return from a signal's handler. */
bool native_step_over_signal(struct walk *walk, const struct stack_frame *frame, struct stack_frame *caller);

/* Returns what frame_shape_pointer_height gives for the function that holds an address. */
int64_t native_frame_pointer_height(const struct walk *walk, uint64_t address);
