#include "analyze/findings/runtime_family.h"

#include "base/text.h"
#include "profile/model/library_role.h"

enum runtime_family runtime_family_of(const struct profile *profile)
{
    enum { MINORITY_DIVISOR = 50 };
    uint64_t weights[FAMILY_OTHER_JIT + 1] = {0};
    vector_each (code, &profile->codes) {
        enum runtime_family family = code_is_hotspots(*code) || text_starts_with((*code)->origin, "libjvm.")
                                         ? FAMILY_JVM
                                     : (*code)->flags & CODE_FROM_GO ? FAMILY_GO
                                     : (*code)->kind == KIND_JIT || text_starts_with((*code)->name, "v8::") ||
                                             library_role_of(*code) == LIBRARY_RUNTIME
                                         ? FAMILY_OTHER_JIT
                                         : FAMILY_NATIVE;
        weights[family] += code_first_tally(*code).weight;
    }
    enum runtime_family best = FAMILY_JVM;
    for (enum runtime_family family = FAMILY_GO; family <= FAMILY_OTHER_JIT; family++)
        best = weights[family] > weights[best] ? family : best;
    /* Every runtime has native code beneath it. */
    return weights[best] > weights[FAMILY_NATIVE] / MINORITY_DIVISOR ? best : FAMILY_NATIVE;
}
