#include "formats/dtrace_message.h"

#include "base/text.h"

#include <ctype.h>

#define PREFIX "dtrace: "

/* The first match wins. */
static const struct {
    const char *words;
    enum dtrace_message_kind kind;
} phrases[] = {
    {"does not match any probes. System Integrity Protection is on", DTRACE_SAYS_SIP_REFUSES},
    {"system integrity protection is on", DTRACE_SAYS_SIP_IS_ON},
    {"restricted entitlements", DTRACE_SAYS_RESTRICTED},
    {"does not match any probes", DTRACE_SAYS_NO_PROBE},
    {"error on enabled probe", DTRACE_SAYS_FAULTS},
    {"processing aborted", DTRACE_SAYS_ABORT},
    {"run as root", DTRACE_SAYS_NO_PRIVILEGE},
    {"requires additional privileges", DTRACE_SAYS_NO_PRIVILEGE},
    {"failed to initialize dtrace: Permission denied", DTRACE_SAYS_NO_PRIVILEGE},
    {"failed to initialize dtrace: Operation not permitted", DTRACE_SAYS_NO_PRIVILEGE},
    {"DTrace device not available", DTRACE_SAYS_NO_DRIVER},
    {"[-h | -G] [-C [-I<Path>]] -s File.d", DTRACE_SAYS_SYSTEMTAP_USAGE},
    {"a password is required", DTRACE_SAYS_PASSWORD_NEEDED},
    {"interactive authentication is required", DTRACE_SAYS_PASSWORD_NEEDED},
};

struct dtrace_message dtrace_message_parse(const char *text)
{
    /*
     * These read like "dtrace: 596 drops on CPU 1", "dtrace: 1 aggregation drop on CPU 0" or "dtrace: 3 errors on CPU
     * 0".
     */
    if (text_starts_with(text, PREFIX) && isdigit((uint8_t)text[strlen(PREFIX)])) {
        char *what;
        uint64_t count = strtoull(text + strlen(PREFIX), &what, 10);
        count = MIN(count, UINT32_MAX);
        if (strstr(what, " drop"))
            return (struct dtrace_message){
                text_starts_with(what, " drop") ? DTRACE_SAYS_DROPS : DTRACE_SAYS_OTHER_DROPS, count};
        if (text_starts_with(what, " error"))
            return (struct dtrace_message){DTRACE_SAYS_FAULTS, count};
    }
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strstr(text, phrases[i].words))
            return (struct dtrace_message){phrases[i].kind, 1};
    return (struct dtrace_message){DTRACE_SAYS_OTHER, 1};
}
