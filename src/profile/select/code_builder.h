/* Makes a profile's codes from a recording's. Native code is shared by all processes and recordings that have its file.
 */
#pragma once

#include "profile/load/address_spaces.h"
#include "profile/model/profile.h"

/* Start with all zeros but for `profile`. */
struct code_builder {
    struct profile *profile;
    struct map shared_codes;
    const struct loaded_recording *recording;
    struct code **made; /* It has an entry for each of the recording's codes, which is NULL until that is needed. */
};

struct code_offset {
    struct code *code;
    uint32_t offset;
};

/* Call this before asking for any code of the recording. */
void code_builder_start_recording(struct code_builder *builder, const struct loaded_recording *recording);

/* These two find or add a code, which the profile owns. For an address in a gap, that stands for its whole page. */
struct code_offset code_for_owner(struct code_builder *builder, const struct address_owner *owner, uint32_t pid);
struct code *code_for_stored(struct code_builder *builder, const struct stored_code *stored);

void code_builder_free(struct code_builder *builder);
