/* Tells what kind of frame a piece of HotSpot's code has, from what the agent says of it. */
#pragma once

#include "formats/code_load.h"
#include "unwind/address_space.h"

/* The kind is LAYOUT_GENERATED for code that is not HotSpot's. */
struct frame_layout hotspot_layout_of(const struct code_load *load);

/* Tells whether this is the code that mounts a virtual thread on its carrier. */
bool hotspot_code_mounts_threads(const struct code_load *load);

/* Tells whether this code calls the JVM to enter a monitor that it could not take by itself. */
bool hotspot_code_enters_monitor(const struct code_record *code);
