/* Makes unwind rules from the depth of the stack that Go's table gives for each instruction. */
#pragma once

#include "base/arena.h"
#include "capture/go/go_table.h"
#include "unwind/frame_rule.h"

/* Fills in a rule, whose parts go in `arena`. Returns false if the address is not in Go's code. */
bool go_frame_rule(const struct go_table *table, const struct call_convention *convention, uint64_t address,
                   struct arena *arena, struct frame_rule *rule);
