#include "analyze/diagnostics/diagnostics_decoder.h"

#include "analyze/diagnostics/diagnostics.h"
#include "base/text.h"
#include "isa/llvm.h"

void check_decoder(struct report *report)
{
    uint64_t count = 0;
    vector_each (region, &report->listed) {
        const struct code *code = (*region)->code;
        vector_each (listed, &(*region)->listing) {
            bool is_directive = listed->mnemonic && *listed->mnemonic == '.';
            count += is_directive &&
                     report->profile->isa->needs_llvm((struct bytes){listed->bytes, code->size - listed->offset});
        }
    }
    if (count && !llvm_library())
        report_diagnose(report, "no-llvm",
                        "%s line%s of the listings show%s bare numbers, because this %s code takes LLVM to decode. "
                        "The recording is whole: %s, and report again.",
                        text_count(count).text, plural(count), count == 1 ? "s" : "", report->profile->isa->name,
                        llvm_advice());
}
