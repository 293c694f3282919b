/* Selects samples from loaded recordings, and adds them up into one profile. */
#pragma once

#include "profile/load/loaded_recording.h"
#include "profile/model/profile.h"

struct profile_builder;

/* The recordings must have been loaded into this store. */
NEVER_NULL struct profile_builder *profile_builder_new(struct recording_store *store, const struct selection *selection,
                                                       enum detail detail);

/* Fails if the recording's machine or events differ from the first one's. The recording can be freed afterwards. */
struct error *profile_builder_add(struct profile_builder *builder, const struct loaded_recording *recording);

/* Hands the profile over to the caller. The builder can then only be freed. */
NEVER_NULL struct profile *profile_builder_finish(struct profile_builder *builder);

void profile_builder_free(struct profile_builder *builder);
DEFINE_AUTO_POINTER(struct profile_builder, profile_builder_free)

/* Does all of the above for a single recording. The caller frees the profile. */
struct error *profile_select(const struct loaded_recording *recording, const struct selection *selection,
                             enum detail detail, struct profile **profile);
