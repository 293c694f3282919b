/* Why compiled code gave way to the interpreter. Agents include this header, so it depends on nothing. */
#pragma once

/* These numbers are part of the recording's format. */
enum deoptimisation_cause {
    CAUSE_UNKNOWN,
    CAUSE_TRAP,         /* The code met a case that the compiler had left out. */
    CAUSE_CALL_SITE,    /* The target of a mutable call site, which was inlined, changed. */
    CAUSE_CLASS_LOADED, /* A new class broke what the compiler had assumed of a hierarchy. */
    CAUSE_REDEFINED,    /* An agent or a debugger replaced a class. */
    DEOPTIMISATION_CAUSE_COUNT
};
