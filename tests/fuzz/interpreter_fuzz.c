/* The input as a process: its registers, and its code and data. No walk may crash or go on for ever. */
#include "fuzz.h"

#include "base/cursor.h"
#include "isa/isa.h"
#include "lookahead/look_ahead.h"

enum { BASE = 0x10000, WALK_LENGTH = 3000, FIRST_READS = 20 };

/* The input is at every multiple of its size. */
static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    const struct bytes *memory = context;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)bytes)[i] = memory->data[(address - BASE + i) % memory->size];
    return address / SMALLEST_PAGE % 7 != 0;
}

static enum code_role role_at(void *context, uint64_t address)
{
    return address / CHUNK_SIZE % (ROLE_SYSTEM_CALL + 3) % (ROLE_SYSTEM_CALL + 1);
}

static bool is_sampled(void *context, uint64_t address, enum nearness nearness)
{
    return nearness == SAMPLED_AROUND || address / 16 % 2;
}

static uint64_t class_of(void *context, struct walk_memory *memory, uint64_t object)
{
    return object % 5;
}

static uint64_t name_of(void *context, uint64_t address)
{
    return address % 3;
}

static const struct thread_registers *caller_of(void *context, const struct snapshot *snapshot, size_t number)
{
    static struct thread_registers caller;
    caller = snapshot->registers;
    caller.values[PROGRAM_COUNTER] += 16 * (number + 1);
    caller.known &= ~UINT64_C(7);
    return number < 3 ? &caller : NULL;
}

static bool let_run(void *context)
{
    (void)context;
    return false;
}

static bool is_out_of_time(void *context)
{
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct look_ahead *look_ahead;
    struct cursor input = cursor_over((struct bytes){.data = data, .size = size});
    const struct isa *isa = isa_find(cursor_u8(&input) % 2 ? "aarch64" : "x86_64");
    struct snapshot snapshot = {.sample = {.mode = MODE_USER, .tid = 1}, .extras.has_flags = true};
    for (unsigned number = 0; number < THREAD_REGISTER_COUNT; number++)
        registers_set(&snapshot.registers, number, (uint64_t)cursor_u8(&input) << number % 3 * 8);
    registers_set(&snapshot.registers, PROGRAM_COUNTER, BASE);
    struct bytes memory = cursor_rest(&input);
    if (!memory.size)
        return 0;
    look_ahead = look_ahead ? look_ahead : look_ahead_new();
    AUTO_FREE struct process_knowledge *knowledge = memory_zeroed(1, sizeof *knowledge);
    knowledge->cache =
        (struct block_cache){.translator = translator_find(isa), .instruction_limit = BLOCK_INSTRUCTION_LIMIT};
    struct walk_request request = {.snapshot = &snapshot,
                                   .space = {.memory = {.read = read_memory, .context = &memory},
                                             .role_at = role_at,
                                             .is_sampled = is_sampled,
                                             .class_of = class_of,
                                             .name_code = name_of,
                                             .name_class = name_of},
                                   .knowledge = knowledge,
                                   .stack_pointer = call_convention_find(isa)->stack_pointer,
                                   .instruction_limit = WALK_LENGTH,
                                   .first_reads = FIRST_READS,
                                   .caller = caller_of,
                                   .has_many_samples = true,
                                   .let_run = let_run,
                                   .is_out_of_time = is_out_of_time};
    /* The second walk meets what the first has left behind, as another thread. */
    for (; snapshot.sample.tid <= 2; snapshot.sample.tid++) {
        const struct walk_result *result = look_ahead_walk(look_ahead, &request);
        if (!result)
            break;
        AUTO(buffer_free) struct buffer encoded = {0};
        AUTO(observations_free) struct observations decoded = {0};
        observations_encode(&encoded, &result->observations);
        REQUIRE(observations_decode(buffer_bytes(&encoded), &decoded));
        REQUIRE(decoded.branches.count == result->observations.branches.count);
        vector_each (branch, &decoded.branches)
            REQUIRE(branch->taken <= branch->count && branch->missed <= branch->judged);
    }
    process_knowledge_free(knowledge);
    return 0;
}
