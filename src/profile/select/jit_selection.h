/* Selects the decisions of a recording's JVMs. */
#pragma once

#include "profile/model/profile.h"
#include "profile/select/windows.h"

void jit_decisions_select(struct profile *profile, const struct loaded_recording *recording, const window_list *windows,
                          uint64_t last_sample);
