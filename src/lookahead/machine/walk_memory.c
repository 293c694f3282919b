#include "lookahead/machine/walk_memory.h"

/* No program maps memory this low, or this high. */
#define LOWEST_ADDRESS UINT64_C(4096)
#define HIGHEST_ADDRESS (UINT64_C(1) << 56)

enum { CHUNK_LIMIT = 20000 };

void walk_memory_start(struct walk_memory *memory, struct memory_source source, uint64_t stack_address,
                       struct bytes stack)
{
    map_free(&memory->chunks);
    *memory =
        (struct walk_memory){.source = source, .stack = stack, .stack_address = stack_address, .pool = memory->pool};
}

void walk_memory_forget(struct walk_memory *memory)
{
    for (size_t i = 0; i < memory->used; i++)
        memory->recent[memory->pool.items[i]->number % RECENT_CHUNKS] = NULL;
    map_free(&memory->chunks);
    memory->used = 0;
}

static void lay_stack_over(const struct walk_memory *memory, struct chunk *chunk)
{
    uint64_t address = chunk->number * CHUNK_SIZE, from = MAX(address, memory->stack_address);
    uint64_t to = MIN(address + CHUNK_SIZE, memory->stack_address + memory->stack.size);
    if (from >= to)
        return;
    memcpy(chunk->bytes + (from - address), memory->stack.data + (from - memory->stack_address), to - from);
    memset(chunk->unknown + (from - address), 0, to - from);
}

/* `bytes` is NULL if they could not be read. */
static struct chunk *add_chunk(struct walk_memory *memory, uint64_t number, const uint8_t *bytes)
{
    if (memory->used == memory->pool.count)
        vector_push(&memory->pool, memory_resize(NULL, 1, sizeof(struct chunk)));
    struct chunk *chunk = memory->pool.items[memory->used++];
    chunk->number = number;
    if (bytes)
        memcpy(chunk->bytes, bytes, CHUNK_SIZE);
    else
        memset(chunk->bytes, 0, CHUNK_SIZE);
    memset(chunk->unknown, bytes ? 0 : 0xff, CHUNK_SIZE);
    memset(chunk->origins, 0, sizeof chunk->origins);
    lay_stack_over(memory, chunk);
    map_set_pointer(&memory->chunks, number, 0, chunk);
    return chunk;
}

/* A walk that has read the two chunks before this one is likely to go on, so it gets the rest of the page at once. */
static struct chunk *read_chunk(struct walk_memory *memory, uint64_t number, bool is_for_store)
{
    uint64_t address = number * CHUNK_SIZE, into_stack = address - memory->stack_address;
    if (into_stack < memory->stack.size && memory->stack.size - into_stack >= CHUNK_SIZE)
        return add_chunk(memory, number, NULL);
    memory->reads++;
    uint8_t bytes[SMALLEST_PAGE];
    bool goes_on = map_get(&memory->chunks, number - 1, 0) && map_get(&memory->chunks, number - 2, 0);
    size_t size = goes_on ? SMALLEST_PAGE - address % SMALLEST_PAGE : CHUNK_SIZE;
    if (!memory->source.read(memory->source.context, address, bytes, size)) {
        bool has_stack = into_stack < memory->stack.size || memory->stack_address - address < CHUNK_SIZE;
        memory->failure = WALK_UNREADABLE;
        return is_for_store || has_stack ? add_chunk(memory, number, NULL) : NULL;
    }
    for (size_t ahead = 1; ahead < size / CHUNK_SIZE; ahead++)
        if (!map_get(&memory->chunks, number + ahead, 0))
            add_chunk(memory, number + ahead, bytes + ahead * CHUNK_SIZE);
    return add_chunk(memory, number, bytes);
}

struct chunk *walk_memory_fetch(struct walk_memory *memory, uint64_t number, bool is_for_store)
{
    struct chunk *chunk = map_get_pointer(&memory->chunks, number, 0);
    if (!chunk && (number < LOWEST_ADDRESS / CHUNK_SIZE || number >= HIGHEST_ADDRESS / CHUNK_SIZE))
        memory->failure = WALK_TRAP;
    else if (!chunk && (memory->reads >= memory->read_limit || memory->used >= CHUNK_LIMIT))
        memory->failure = WALK_READ_LIMIT;
    else if (!chunk)
        chunk = read_chunk(memory, number, is_for_store);
    return memory->recent[number % RECENT_CHUNKS] = chunk;
}

bool walk_memory_load(struct walk_memory *memory, uint64_t address, size_t size, void *bytes, void *unknown,
                      uint32_t *origin)
{
    for (size_t done = 0, part; done < size; done += part) {
        const struct chunk *chunk = walk_memory_chunk(memory, address + done, false);
        size_t offset = (address + done) % CHUNK_SIZE;
        if (!chunk)
            return false;
        part = MIN(size - done, CHUNK_SIZE - offset);
        memcpy((uint8_t *)bytes + done, chunk->bytes + offset, part);
        memcpy((uint8_t *)unknown + done, chunk->unknown + offset, part);
        if (!done)
            *origin = chunk->origins[offset / ORIGIN_SPAN];
    }
    return true;
}

bool walk_memory_store(struct walk_memory *memory, uint64_t address, size_t size, const void *bytes,
                       const void *unknown, uint32_t origin)
{
    for (size_t done = 0, part; done < size; done += part) {
        struct chunk *chunk = walk_memory_chunk(memory, address + done, true);
        size_t offset = (address + done) % CHUNK_SIZE;
        if (!chunk)
            return false;
        part = MIN(size - done, CHUNK_SIZE - offset);
        memcpy(chunk->bytes + offset, (const uint8_t *)bytes + done, part);
        memcpy(chunk->unknown + offset, (const uint8_t *)unknown + done, part);
        for (size_t i = offset / ORIGIN_SPAN; i <= (offset + part - 1) / ORIGIN_SPAN; i++)
            chunk->origins[i] = origin | ORIGIN_IS_STORED;
    }
    return true;
}

size_t walk_memory_known_bytes(struct walk_memory *memory, uint64_t address, size_t size, uint8_t *bytes)
{
    size_t done = 0;
    for (const struct chunk *chunk; done < size && (chunk = walk_memory_chunk(memory, address + done, false));) {
        size_t offset = (address + done) % CHUNK_SIZE, end = MIN(offset + size - done, CHUNK_SIZE);
        for (; offset < end && !chunk->unknown[offset]; offset++)
            bytes[done++] = chunk->bytes[offset];
        if (offset < end) {
            memory->failure = WALK_UNREADABLE;
            break;
        }
    }
    return done;
}

bool walk_memory_was_stored(const struct walk_memory *memory, uint64_t address)
{
    const struct chunk *chunk = map_get_pointer(&memory->chunks, address / CHUNK_SIZE, 0);
    return chunk && chunk->origins[address % CHUNK_SIZE / ORIGIN_SPAN] & ORIGIN_IS_STORED;
}

void walk_memory_free(struct walk_memory *memory)
{
    vector_each (chunk, &memory->pool)
        free(*chunk);
    vector_free(&memory->pool);
    map_free(&memory->chunks);
}
