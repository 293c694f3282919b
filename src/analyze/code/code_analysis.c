#include "analyze/code/code_analysis.h"

#include "analyze/code/call_targets.h"

static void describe_operations(struct code_analysis *analysis, struct decoder *decoder)
{
    const struct decoded_code *decoded = analysis->decoded;
    analysis->operations = memory_zeroed(analysis->count, sizeof *analysis->operations);
    for (uint32_t i = 0; i < analysis->count; i++) {
        const struct instruction *instruction = analysis_instruction(analysis, i);
        struct operation *operation = &analysis->operations[i];
        *operation = instruction->flow == FLOW_DATA ? NO_OPERATION
                                                    : decoder_describe(decoder, analysis->semantics, instruction,
                                                                       decoded_code_bytes(decoded, i).data);
        if (instruction->flow == FLOW_CALL)
            operation->result = analysis->semantics->call_result;
    }
}

/* Where the JVM's flags are not known, the register is the heap's base if the code only ever sets it to a constant. */
static uint8_t find_heap_base(const struct code_analysis *analysis)
{
    const struct runtime_fact_record *compresses = runtime_fact(analysis->decoded->code->runtime, "UseCompressedOops");
    uint8_t reserved = analysis->semantics->heap_base;
    for (uint32_t i = 0; !compresses && i < analysis->count; i++)
        if (analysis->operations[i].result == reserved && analysis->values.operands[i].result.id != VALUE_CONSTANT)
            return NO_REGISTER;
    return !compresses || compresses->value ? reserved : NO_REGISTER;
}

static void find_faults(struct code_analysis *analysis)
{
    const disassembly *instructions = &analysis->decoded->instructions;
    vector_each (fault, &analysis->decoded->lines->faults) {
        size_t at = disassembly_find(instructions, fault->offset),
               handler = disassembly_find(instructions, fault->handler);
        if (at < analysis->count && handler < analysis->count && instructions->items[at].offset == fault->offset)
            analysis->facts[at].fault_handler = (uint32_t)handler;
    }
}

void code_analysis_open(struct code_analysis *analysis, struct decoded_code *decoded, struct decoder *decoder)
{
    const struct isa *isa = decoder->isa;
    *analysis = (struct code_analysis){
        .decoded = decoded,
        .isa = isa,
        .count = (uint32_t)decoded->instructions.count,
        .semantics = decoded->code->bytes.size && !decoded->code->missing ? semantics_find(isa) : NULL};
    find_calls_that_never_return(isa, decoded);
    flow_graph_build(&analysis->graph, &decoded->instructions, &decoded->table_jumps);
    analysis->facts = arena_zeroed(&analysis->arena, analysis->count, sizeof *analysis->facts);
    for (uint32_t block = 0; block < analysis->graph.blocks.count; block++)
        for (uint32_t i = analysis->graph.blocks.items[block].first; i < analysis->graph.blocks.items[block].end; i++)
            analysis->facts[i] = (struct instruction_facts){.block = block, .fault_handler = NO_INDEX};
    find_faults(analysis);
    if (analysis->semantics) {
        describe_operations(analysis, decoder);
        analysis->has_values =
            values_find(&analysis->values, &analysis->graph, analysis->operations, analysis->semantics);
        analysis->heap_base = find_heap_base(analysis);
    }
}

void analysis_add_note(struct code_analysis *analysis, uint32_t index, enum note_kind kind, const char *text)
{
    struct instruction_facts *own = &analysis->facts[index];
    if (own->kinds & NOTE_BIT(kind) && kind != NOTE_COMMENT)
        return;
    own->kinds |= NOTE_BIT(kind);
    struct note **link = &own->notes;
    while (*link && (*link)->kind <= kind)
        link = &(*link)->next;
    *link = arena_copy(&analysis->arena,
                       &(struct note){.kind = kind, .text = text ? text : note_kinds[kind].title, .next = *link},
                       sizeof **link);
}

const char *analysis_target(const struct code_analysis *analysis, uint32_t index)
{
    for (const struct note *note = analysis->facts[index].notes; note; note = note->next)
        if (note->kind == NOTE_CALL)
            return note->text;
    return NULL;
}

const struct line_frame *analysis_frame(const struct code_analysis *analysis, uint32_t index)
{
    const struct line_table *lines = analysis->decoded->lines;
    uint32_t frame = line_table_frame_at(lines, analysis->decoded->instructions.items[index].offset);
    return frame == NO_FRAME ? NULL : &lines->frames.items[frame];
}

void code_analysis_finish(struct code_analysis *analysis)
{
    values_free(&analysis->values);
    free(TAKE(analysis->operations));
    analysis->has_values = false;
    analysis->semantics = NULL;
}

void code_analysis_free(struct code_analysis *analysis)
{
    code_analysis_finish(analysis);
    flow_graph_free(&analysis->graph);
    arena_free(&analysis->arena);
    *analysis = (struct code_analysis){0};
}
