/* Stores a listing from a HotSpot log, with each of its notes at its own instruction. */
#pragma once

#include "import/common/code_file.h"
#include "import/hotspot/hotspot_listing.h"

/* What it lacks of its place, up to `limit`, is stored by name alone. */
void hotspot_listing_store(struct hotspot_listing *listing, struct code_file *file, uint64_t limit);
