#include "analyze/idioms/insight.h"

#include "analyze/idioms/idioms.h"

static void describe_operations(struct insight *insight)
{
    const struct study *study = insight->study;
    insight->operations = arena_zeroed(&insight->arena, insight->count, sizeof *insight->operations);
    for (uint32_t i = 0; i < insight->count; i++) {
        const struct instruction *instruction = insight_instruction(insight, i);
        struct operation *operation = &insight->operations[i];
        *operation = instruction->flow == FLOW_DATA
                         ? NO_OPERATION
                         : insight->semantics->describe(study_bytes(study, i), instruction->address);
        if (instruction->flow == FLOW_CALL)
            operation->result = insight->semantics->call_result;
    }
}

/* Without the JVM's flags: if the code only ever resets it. */
static uint8_t find_heap_base(const struct insight *insight)
{
    const struct runtime_fact_record *compresses = runtime_fact(insight->study->code->runtime, "UseCompressedOops");
    uint8_t reserved = insight->semantics->heap_base;
    for (uint32_t i = 0; !compresses && i < insight->count; i++)
        if (insight->operations[i].result == reserved && insight->values.operands[i].result.id != VALUE_CONSTANT)
            return NO_REGISTER;
    return !compresses || compresses->value ? reserved : NO_REGISTER;
}

static void find_faults(struct insight *insight)
{
    const disassembly *instructions = &insight->study->instructions;
    vector_each (fault, &insight->study->lines.faults) {
        size_t at = disassembly_find(instructions, fault->offset),
               handler = disassembly_find(instructions, fault->handler);
        if (at < insight->count && handler < insight->count && instructions->items[at].offset == fault->offset)
            insight->each[at].fault_handler = (uint32_t)handler;
    }
}

void insight_open(struct insight *insight, const struct study *study, const struct isa *isa)
{
    *insight =
        (struct insight){study, isa, study->code->bytes.size && !study->code->missing ? semantics_find(isa) : NULL,
                         (uint32_t)study->instructions.count};
    flow_graph_build(&insight->graph, &study->instructions);
    insight->each = arena_zeroed(&insight->arena, insight->count, sizeof *insight->each);
    for (uint32_t block = 0; block < insight->graph.blocks.count; block++)
        for (uint32_t i = insight->graph.blocks.items[block].first; i < insight->graph.blocks.items[block].end; i++)
            insight->each[i] = (struct instruction_insight){.block = block, .fault_handler = NO_INDEX};
    find_faults(insight);
    if (insight->semantics) {
        describe_operations(insight);
        insight->has_values = values_find(&insight->values, &insight->graph, insight->operations, insight->semantics);
        insight->heap_base = find_heap_base(insight);
    }
    idioms_find(insight);
}

void insight_note(struct insight *insight, uint32_t index, enum note_kind kind, const char *text)
{
    struct instruction_insight *own = &insight->each[index];
    if (own->kinds & NOTE_BIT(kind) && kind != NOTE_COMMENT)
        return;
    own->kinds |= NOTE_BIT(kind);
    struct finding **link = &own->findings;
    while (*link && (*link)->kind <= kind)
        link = &(*link)->next;
    *link = arena_copy(&insight->arena, &(struct finding){kind, text ? text : note_kinds[kind].title, *link},
                       sizeof **link);
}

const char *insight_target(const struct insight *insight, uint32_t index)
{
    for (const struct finding *finding = insight->each[index].findings; finding; finding = finding->next)
        if (finding->kind == NOTE_CALL)
            return finding->text;
    return NULL;
}

const struct line_frame *insight_frame(const struct insight *insight, uint32_t index)
{
    const struct line_table *lines = &insight->study->lines;
    uint32_t frame = line_table_frame_at(lines, insight->study->instructions.items[index].offset);
    return frame == NO_FRAME ? NULL : &lines->frames.items[frame];
}

enum time_kind insight_time_kind(const struct insight *insight, uint32_t index)
{
    const struct instruction_insight *own = &insight->each[index];
    for (const struct finding *finding = own->findings; finding; finding = finding->next) {
        /* These ride on an instruction that has work of its own. */
        bool is_free = finding->kind == NOTE_NULL_CHECK
                           ? own->fault_handler != NO_INDEX
                           : finding->kind == NOTE_SPILL && insight->operations[index].verb != VERB_COPY &&
                                 insight->operations[index].verb != VERB_STORE;
        if (note_kinds[finding->kind].time != TIME_WORK && !is_free)
            return note_kinds[finding->kind].time;
        /* A check that is folded into a load waits for that load. */
        if (finding->kind == NOTE_ARRAY_LENGTH || finding->kind == NOTE_ARRAY_ELEMENT || finding->kind == NOTE_FIELD)
            return TIME_WORK;
    }
    return own->is_frame ? TIME_CALLS : TIME_WORK;
}

void insight_close(struct insight *insight)
{
    values_free(&insight->values);
    flow_graph_free(&insight->graph);
    arena_free(&insight->arena);
    *insight = (struct insight){0};
}
