/* Stores a listing from a HotSpot log, with each of its comments at its own instruction. */
#pragma once

#include "import/common/code_file.h"
#include "import/hotspot/hotspot_listing.h"

/* Stores a listing. The parts of the code that it lacks, up to the address `limit`, are stored by name alone. */
void hotspot_listing_store(struct hotspot_listing *listing, struct code_file *file, uint64_t limit);
