#include "analyze/idioms/hotspot/constant_table.h"

uint32_t remark_instruction(const struct code_analysis *analysis, const struct remark *remark)
{
    size_t index = disassembly_index_at(&analysis->decoded->instructions, remark->offset);
    return index == SIZE_MAX ? NO_INDEX : (uint32_t)index;
}

const char *class_of_constant(const struct code_analysis *analysis, struct value value)
{
    if (value.id != VALUE_CONSTANT)
        return NULL;
    vector_each (remark, &analysis->decoded->remarks) {
        bool is_class = remark->kind == REMARK_CLASS || remark->kind == REMARK_NARROW_CLASS;
        uint32_t index = is_class ? remark_instruction(analysis, remark) : NO_INDEX;
        if (index != NO_INDEX && values_equal(operands_of(analysis, index)->result, value))
            return remark->text;
    }
    return NULL;
}

const char *class_in_operands(const struct code_analysis *analysis, uint32_t index)
{
    const remark_vector *remarks = &analysis->decoded->remarks;
    const char *name = remarks_find(remarks, analysis_offset(analysis, index), REMARK_NARROW_CLASS);
    name = name ? name : remarks_find(remarks, analysis_offset(analysis, index), REMARK_CLASS);
    for (size_t i = 0; !name && i < 2; i++)
        name = class_of_constant(analysis, operands_of(analysis, index)->inputs[i]);
    return name;
}
