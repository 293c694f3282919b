/* Finds the caller of any of HotSpot's code, none of which need keep a frame pointer. */
#pragma once

#include "unwind/walk.h"

/*
 * Returns false if it finds none. `bytecode` gets the address of the bytecode that an interpreted frame is at, and is
 * left alone for any other frame, or if that is not known.
 */
bool hotspot_step(struct walk *walk, const struct stack_frame *frame, const struct frame_layout *layout,
                  struct stack_frame *caller, uint64_t *bytecode);

/* Returns the return address that a frame had before it was deoptimised, or else the one that it has. */
uint64_t hotspot_original_address(struct walk *walk, const struct stack_frame *frame,
                                  const struct frame_layout *layout);
