/* Divisions that take much of the time. */
#include "analyze/findings/rules.h"

#include "base/text.h"

void find_divisions(struct finding_search *search)
{
    vector_each (hot, &search->hot) {
        const struct code_analysis *analysis = *hot;
        vector_each (sampled, &analysis->decoded->sampled) {
            uint32_t index = sampled->instruction;
            if (!(analysis->facts[index].kinds & NOTE_BIT(NOTE_DIVISION)))
                continue;
            struct finding *finding = finding_add(search, FINDING_DIVISION, CERTAINTY_SHOWN, "Slow division");
            finding_locate(search, finding, analysis->decoded->code, analysis_offset(analysis, index));
            finding_claim(search, finding, analysis, index);
            finding_tell(search, finding, "One division takes %s of the time.", text_share(finding->share, 1).text);
            finding->advice = "divide by a constant or a power of two, or multiply by a reciprocal.";
        }
    }
}
