/* The methods that one JVM was found interpreting. Each goes into the recording as code, at its bytecodes' address. */
#pragma once

#include "capture/java/java_memory.h"
#include "recording/writer.h"
#include "unwind/address_space.h"

/* Set `memory` and `writer`, and leave the rest as zeros. */
struct interpreted_methods {
    struct java_memory memory;
    struct writer *writer;
    uint64_t unload_count, counted_at; /* The JVM had unloaded so many classes at that time. */
    struct map by_address, source_maps;
    struct arena arena;
};

/* Returns the bytecodes of the Method at an address, as of a sample's time. It stores the method if that is new. */
struct bytecode_range interpreted_methods_find(struct interpreted_methods *methods, uint64_t address, uint64_t time);

/* Reads the lines of a method whose last line is known. If that comes out right, all lines are read from then on. */
void interpreted_methods_try_example(struct interpreted_methods *methods, const struct spool_example_method *example);

void interpreted_methods_free(struct interpreted_methods *methods);
