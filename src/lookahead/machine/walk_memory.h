/* The memory that one walk sees: the process's, read when it is first needed, under the walk's own stores. */
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "base/vector.h"
#include "recording/walk_stop.h"

enum { CHUNK_SIZE = 512, ORIGIN_SPAN = 4, RECENT_CHUNKS = 1024, SMALLEST_PAGE = 4096 };

/* This bit of an origin says that the walk has stored there. */
#define ORIGIN_IS_STORED (UINT32_C(1) << 31)

struct chunk {
    uint64_t number;
    uint8_t bytes[CHUNK_SIZE], unknown[CHUNK_SIZE];
    uint32_t origins[CHUNK_SIZE / ORIGIN_SPAN];
};

/* `read` copies bytes that lie in one page, and returns false if it cannot. */
struct memory_source {
    bool (*read)(void *context, uint64_t address, void *bytes, size_t size);
    void *context;
};

/* All zeros is ready for walk_memory_start. */
struct walk_memory {
    struct memory_source source;
    struct bytes stack; /* This copy counts for more than the process's memory. */
    uint64_t stack_address;
    struct chunk *recent[RECENT_CHUNKS];
    struct map chunks;
    VECTOR(struct chunk *) pool;
    size_t used;
    size_t reads, read_limit; /* The limit is on reads of the process, and may be raised during a walk. */
    enum walk_stop failure;   /* This says why the last access failed. */
};

/* Forgets all that an earlier walk read and stored. */
void walk_memory_start(struct walk_memory *memory, struct memory_source source, uint64_t stack_address,
                       struct bytes stack);

/* Drops the walk's stores and all that it has read. Its count of reads stays. */
void walk_memory_forget(struct walk_memory *memory);

struct chunk *walk_memory_fetch(struct walk_memory *memory, uint64_t number, bool is_for_store);

/* Returns NULL on a failure. A store may go to memory that cannot be read, whose other bytes are then unknown. */
static inline struct chunk *walk_memory_chunk(struct walk_memory *memory, uint64_t address, bool is_for_store)
{
    uint64_t number = address / CHUNK_SIZE;
    struct chunk *chunk = memory->recent[number % RECENT_CHUNKS];
    return chunk && chunk->number == number ? chunk : walk_memory_fetch(memory, number, is_for_store);
}

/* These copy bytes, with the bits of them that are not known. A load gives the origin that its first byte has. */
bool walk_memory_load(struct walk_memory *memory, uint64_t address, size_t size, void *bytes, void *unknown,
                      uint32_t *origin);
bool walk_memory_store(struct walk_memory *memory, uint64_t address, size_t size, const void *bytes,
                       const void *unknown, uint32_t origin);

/* Copies up to `size` bytes, and returns how many could be read and are known. */
size_t walk_memory_known_bytes(struct walk_memory *memory, uint64_t address, size_t size, uint8_t *bytes);

bool walk_memory_was_stored(const struct walk_memory *memory, uint64_t address);

void walk_memory_free(struct walk_memory *memory);
