#include "lookahead/walk/block_cache.h"

#include "isa/aarch64.h"
#include "isa/x86.h"
#include "lookahead/aarch64/aarch64_translator.h"
#include "lookahead/machine/dead_flags.h"
#include "lookahead/x86/x86_translator.h"

/* No instruction is longer, or takes more operations. */
enum { LONGEST_INSTRUCTION = 15, MOST_OPS = 256, BLOCK_SIZE_LIMIT = BLOCK_INSTRUCTION_LIMIT * LONGEST_INSTRUCTION };

const struct translator *translator_find(const struct isa *isa)
{
    return isa == &isa_x86_64 ? &x86_translator : isa == &isa_aarch64 ? &aarch64_translator : NULL;
}

static struct site *site_at(struct block_cache *cache, uint64_t address)
{
    struct site *site = map_get_pointer(&cache->sites, address, 0);
    if (!site) {
        site = arena_copy(&cache->arena, &(struct site){.address = address}, sizeof *site);
        map_set_pointer(&cache->sites, address, 0, site);
    }
    return site;
}

/* Returns false if the block must end without this instruction. */
static bool add_instruction(struct block_cache *cache, struct code_block *block, struct bytes code)
{
    size_t ops_before = cache->ops.count;
    struct translation translation = {.ops = &cache->ops, .arena = &cache->arena, .site = site_at(cache, block->end)};
    cache->translator->translate(&translation, code);
    if (translation.flow == FLOW_STOP && block->instructions) {
        cache->ops.count = ops_before;
        return false;
    }
    block->end += MIN(translation.length, code.size);
    block->last = translation.site;
    block->flow = translation.flow;
    block->instructions++;
    block->loads += translation.loads;
    block->stores += translation.stores;
    return true;
}

/* A block that stands in for the code at the address covers none of its bytes. */
static struct code_block *translate(struct block_cache *cache, struct walk_memory *memory, uint64_t address,
                                    struct bytes stand_in)
{
    uint8_t bytes[BLOCK_SIZE_LIMIT];
    struct code_block block = {.address = address, .end = address, .number = cache->block_count};
    cache->ops.count = 0;
    while (block.flow == FLOW_NEXT && block.instructions < cache->instruction_limit &&
           cache->ops.count + MOST_OPS < BLOCK_OP_LIMIT) {
        size_t done = block.end - address;
        struct bytes code =
            stand_in.size
                ? (struct bytes){.data = stand_in.data + done, .size = stand_in.size - done}
                : (struct bytes){.data = bytes + done,
                                 .size = walk_memory_known_bytes(memory, block.end, LONGEST_INSTRUCTION, bytes + done)};
        if (!code.size || !add_instruction(cache, &block, code))
            break;
    }
    if (!block.instructions)
        return NULL;
    block.end = stand_in.size ? address : block.end;
    if (block.flow == FLOW_NEXT)
        vector_push(&cache->ops, {.kind = OP_GO_ON});
    dead_flags_remove(&cache->ops);
    block.is_indirect =
        (block.flow == FLOW_CALL || block.flow == FLOW_JUMP) && vector_last(&cache->ops)->b != SLOT_ZERO;
    block.ops = arena_copy(&cache->arena, cache->ops.items, cache->ops.count * sizeof *cache->ops.items);
    block.bytes = arena_copy(&cache->arena, bytes, block.end - address);
    cache->block_count++;
    return arena_copy(&cache->arena, &block, sizeof block);
}

static bool is_in_memory(const struct code_block *block, struct walk_memory *memory)
{
    uint8_t bytes[BLOCK_SIZE_LIMIT];
    size_t size = block->end - block->address;
    return walk_memory_known_bytes(memory, block->address, size, bytes) == size &&
           memcmp(bytes, block->bytes, size) == 0;
}

struct code_block *block_cache_find(struct block_cache *cache, const struct walk_space *space,
                                    struct walk_memory *memory, uint64_t address)
{
    struct code_block *block = map_get_pointer(&cache->blocks, address, 0);
    if (block && block->checked_in == cache->walk_number)
        return block;
    enum code_role role = space->role_at(space->memory.context, address);
    if (!block || !is_in_memory(block, memory)) {
        block = translate(cache, memory, address,
                          role == ROLE_CLOCK ? cache->translator->clock_reading : (struct bytes){0});
        map_set_pointer(&cache->blocks, address, 0, block);
    }
    if (block) {
        block->checked_in = cache->walk_number;
        block->role = (uint8_t)role;
    }
    return block;
}

void block_cache_free(struct block_cache *cache)
{
    map_free(&cache->blocks);
    map_free(&cache->sites);
    arena_free(&cache->arena);
    vector_free(&cache->ops);
    *cache = (struct block_cache){.translator = cache->translator, .instruction_limit = cache->instruction_limit};
}
