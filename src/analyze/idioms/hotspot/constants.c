/* Names the classes and objects that HotSpot's code has as constants. */
#include "analyze/idioms/common/noting.h"
#include "analyze/idioms/common/patterns.h"
#include "analyze/idioms/hotspot/constant_table.h"
#include "analyze/idioms/hotspot/finders.h"
#include "analyze/idioms/hotspot/object_header.h"
#include "base/text.h"

enum { USE_REACH = 4 };

/* A compressed class is a small number like any other, so it is believed only where a class is called for. */
static bool needs_class(const struct code_analysis *analysis, uint32_t index)
{
    note_set kinds = NOTE_BIT(NOTE_TYPE_CHECK) | NOTE_BIT(NOTE_INLINE_CACHE) | NOTE_BIT(NOTE_ALLOCATION);
    const struct operation *operation = &analysis->operations[index];
    if (operation->verb == VERB_STORE)
        return analysis->facts[index].kinds & NOTE_BIT(NOTE_ALLOCATION) &&
               operation->memory.displacement <= CLASS_OFFSET;
    if (operation->verb == VERB_COMPARE)
        return analysis->facts[index].kinds & NOTE_BIT(NOTE_TYPE_CHECK);
    for (uint32_t user = index + 1; user < MIN(index + 1 + USE_REACH, analysis_block(analysis, index)->end); user++) {
        const struct operation *use = &analysis->operations[user];
        bool is_of_class =
            use->verb == VERB_STORE ? use->memory.displacement <= CLASS_OFFSET : use->verb == VERB_COMPARE;
        if ((use->inputs[0] == operation->result || use->inputs[1] == operation->result) &&
            operation->result != NO_REGISTER)
            return is_of_class && analysis->facts[user].kinds & kinds;
    }
    return false;
}

void find_constants(struct code_analysis *analysis)
{
    static const char *const forms[REMARK_KIND_COUNT] = {[REMARK_CLASS] = "class %s",
                                                         [REMARK_NARROW_CLASS] = "class %s",
                                                         [REMARK_OBJECT] = "constant %s",
                                                         [REMARK_CLASS_OBJECT] = "%s.class"};
    vector_each (remark, &analysis->decoded->remarks) {
        uint32_t index = forms[remark->kind] ? remark_instruction(analysis, remark) : NO_INDEX;
        if (index != NO_INDEX && (remark->kind != REMARK_NARROW_CLASS || needs_class(analysis, index)))
            analysis_add_note(
                analysis, index, NOTE_CONSTANT,
                arena_format(&analysis->arena, forms[remark->kind], text_skip_package(remark->text, SIZE_MAX)));
    }
}
