#include "formats/dtrace_message.h"

#include "base/text.h"

#include <ctype.h>

#define PREFIX "dtrace: "

/* The first match wins. */
static const struct {
    const char *words;
    enum dtrace_message_kind kind;
} phrases[] = {
    {.words = "does not match any probes. System Integrity Protection is on", .kind = DTRACE_SAYS_SIP_REFUSES},
    {.words = "system integrity protection is on", .kind = DTRACE_SAYS_SIP_IS_ON},
    {.words = "restricted entitlements", .kind = DTRACE_SAYS_RESTRICTED},
    {.words = "does not match any probes", .kind = DTRACE_SAYS_NO_PROBE},
    {.words = "error on enabled probe", .kind = DTRACE_SAYS_FAULTS},
    {.words = "processing aborted", .kind = DTRACE_SAYS_ABORT},
    {.words = "run as root", .kind = DTRACE_SAYS_NO_PRIVILEGE},
    {.words = "requires additional privileges", .kind = DTRACE_SAYS_NO_PRIVILEGE},
    {.words = "failed to initialize dtrace: Permission denied", .kind = DTRACE_SAYS_NO_PRIVILEGE},
    {.words = "failed to initialize dtrace: Operation not permitted", .kind = DTRACE_SAYS_NO_PRIVILEGE},
    {.words = "DTrace device not available", .kind = DTRACE_SAYS_NO_DRIVER},
    {.words = "[-h | -G] [-C [-I<Path>]] -s File.d", .kind = DTRACE_SAYS_SYSTEMTAP_USAGE},
    {.words = "a password is required", .kind = DTRACE_SAYS_PASSWORD_NEEDED},
    {.words = "interactive authentication is required", .kind = DTRACE_SAYS_PASSWORD_NEEDED},
};

struct dtrace_message dtrace_message_parse(const char *text)
{
    /*
     * These read like "dtrace: 596 drops on CPU 1", "dtrace: 1 aggregation drop on CPU 0"
     * or "dtrace: 3 errors on CPU 0".
     */
    if (text_starts_with(text, PREFIX) && isdigit((uint8_t)text[strlen(PREFIX)])) {
        char *what;
        uint64_t count = strtoull(text + strlen(PREFIX), &what, 10);
        count = MIN(count, UINT32_MAX);
        if (strstr(what, " drop"))
            return (struct dtrace_message){
                .kind = text_starts_with(what, " drop") ? DTRACE_SAYS_DROPS : DTRACE_SAYS_OTHER_DROPS, .count = count};
        if (text_starts_with(what, " error"))
            return (struct dtrace_message){.kind = DTRACE_SAYS_FAULTS, .count = count};
    }
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strstr(text, phrases[i].words))
            return (struct dtrace_message){.kind = phrases[i].kind, .count = 1};
    return (struct dtrace_message){.kind = DTRACE_SAYS_OTHER, .count = 1};
}
