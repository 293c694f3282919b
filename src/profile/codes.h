/* Makes the profile's code for a place. Native code is shared by all processes and recordings that have its file. */
#pragma once

#include "profile/address_spaces.h"

struct code_offset {
    struct code *code;
    uint32_t offset;
};

struct code_offset code_for_place(struct profile *profile, const struct contents *contents, const struct place *place,
                                  uint32_t pid);

struct code *code_for_stored(struct profile *profile, const struct contents *contents, struct stored_code *stored);
