/* Tells what a line of dtrace's standard error means, or of the sudo that runs it. */
#pragma once

#include <stdint.h>

enum dtrace_message_kind {
    DTRACE_SAYS_OTHER,
    DTRACE_SAYS_DROPS,       /* Records were dropped, and those are samples. */
    DTRACE_SAYS_OTHER_DROPS, /* Aggregations or dynamic variables were dropped. */
    DTRACE_SAYS_FAULTS,      /* An action or a predicate failed, and its record is gone. */
    DTRACE_SAYS_ABORT,
    DTRACE_SAYS_NO_PRIVILEGE,
    DTRACE_SAYS_NO_DRIVER,
    DTRACE_SAYS_SIP_IS_ON, /* This is only a notice. */
    DTRACE_SAYS_SIP_REFUSES,
    DTRACE_SAYS_RESTRICTED,
    DTRACE_SAYS_NO_PROBE,
    DTRACE_SAYS_SYSTEMTAP_USAGE,
    DTRACE_SAYS_PASSWORD_NEEDED,
    DTRACE_SAYS_KIND_COUNT,
};

struct dtrace_message {
    enum dtrace_message_kind kind;
    uint64_t count; /* This counts drops or faults, and is otherwise 1. */
};

struct dtrace_message dtrace_message_parse(const char *text);
