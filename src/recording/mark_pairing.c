#include "recording/mark_pairing.h"

#include "base/clock.h"

enum mark_effect mark_pairing_add(struct mark_pairing *pairing, const struct mark_record *mark)
{
    if (mark->is_end && !pairing->depth)
        return MARK_IS_STRAY_END;
    if (mark->is_end) {
        pairing->operations = saturating_add(pairing->operations, mark->operations);
        return --pairing->depth ? MARK_IS_NESTED : MARK_CLOSES_WINDOW;
    }
    if (pairing->depth++)
        return MARK_IS_NESTED;
    pairing->start = mark->time;
    pairing->operations = 0;
    return MARK_OPENS_WINDOW;
}
