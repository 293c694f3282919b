#include "analyze/model/notes.h"

const struct kind_info note_kinds[NOTE_KIND_COUNT] = {
    [NOTE_GC_BARRIER] = {.name = "gc-barrier",
                         .title = "GC barrier",
                         .explanation =
                             "Tells the collector of a reference that was stored or loaded. Primitives need none, and "
                             "collectors differ in how much they need.",
                         .time = TIME_GC_BARRIERS},
    [NOTE_ALLOCATION] =
        {.name = "allocation",
         .title = "allocation",
         .explanation =
             "Takes memory from the thread's own buffer and clears it. It is here because the object escapes.",
         .time = TIME_ALLOCATION},
    [NOTE_MONITOR] =
        {.name = "monitor",
         .title = "monitor",
         .explanation = "Takes or releases the lock of a synchronized block or method. Even without contention that is "
                        "an atomic update.",
         .time = TIME_LOCKS},
    [NOTE_SAFEPOINT_POLL] = {.name = "safepoint-poll",
                             .title = "safepoint poll",
                             .explanation =
                                 "Asks whether the JVM wants this thread to stop. There is one at each return, and in "
                                 "loops that are not counted.",
                             .time = TIME_SAFEPOINTS},
    [NOTE_ENTRY_BARRIER] = {.name = "entry-barrier",
                            .title = "entry barrier",
                            .explanation =
                                "Lets the collector see the method's own references before it runs. It is part of each "
                                "call that was not inlined.",
                            .time = TIME_CALLS},
    [NOTE_STACK_BANG] = {.name = "stack-bang",
                         .title = "stack bang",
                         .explanation =
                             "Touches the stack well below the new frame, so that an overflow is found on entry. It is "
                             "part of each call that was not inlined.",
                         .time = TIME_CALLS},
    [NOTE_INLINE_CACHE] =
        {.name = "inline-cache",
         .title = "inline cache",
         .explanation =
             "A virtual call passes the class that it expects, and the method checks that against its receiver.",
         .time = TIME_CALLS},
    [NOTE_ARRAY_LENGTH] =
        {.name = "array-length",
         .title = "array length",
         .explanation = "Reads an array's length from its header. It is often the first touch of the array, and so "
                        "takes the cache miss."},
    [NOTE_ARRAY_ELEMENT] = {.name = "array-element",
                            .title = "array element",
                            .explanation = "Reads or writes an element of an array."},
    [NOTE_FIELD] = {.name = "field",
                    .title = "field",
                    .explanation = "Reads or writes a field of an object or a class."},
    [NOTE_RANGE_CHECK] =
        {.name = "range-check",
         .title = "range check",
         .explanation = "Compares an index with a length. The compiler drops it from a loop whose index it can bound.",
         .time = TIME_CHECKS},
    [NOTE_TYPE_CHECK] = {.name = "type-check",
                         .title = "type check",
                         .explanation =
                             "Tests an object's class: for a cast, an instanceof, a store into an array, or to guard a "
                             "call that was inlined.",
                         .time = TIME_CHECKS},
    [NOTE_NULL_CHECK] = {.name = "null-check",
                         .title = "null check",
                         .explanation = "Tests for null. On a load or a store it is free: the access faults, and the "
                                        "JVM makes an exception of that.",
                         .time = TIME_CHECKS},
    [NOTE_UNCOMMON_TRAP] = {.name = "uncommon-trap",
                            .title = "uncommon trap",
                            .explanation = "A path that the compiler left out, since it had never been taken. Taking "
                                           "it goes back to the interpreter."},
    [NOTE_SPILL] = {.name = "spill",
                    .title = "spill",
                    .explanation =
                        "Parks a value on the stack or takes it back, for want of registers or because of a call.",
                    .time = TIME_SPILLS},
    [NOTE_ATOMIC] =
        {.name = "atomic",
         .title = "atomic",
         .explanation =
             "An update that no other core can come between. It costs tens of cycles, and far more when cores "
             "share the line."},
    [NOTE_FENCE] = {.name = "fence",
                    .title = "fence",
                    .explanation = "Waits until earlier accesses to memory are done, as after a volatile store."},
    [NOTE_DIVISION] =
        {.name = "division",
         .title = "division",
         .explanation =
             "Takes many times as long as a multiplication. A constant divisor or a power of two avoids it."},
    [NOTE_CALL] = {.name = "call",
                   .title = "call",
                   .explanation = "A call, or a jump out of this code, and where it goes."},
    [NOTE_NOT_INLINED] = {.name = "not-inlined",
                          .title = "not inlined",
                          .explanation = "Why the compiler kept this call. Words in quotes are from the JVM's log, and "
                                         "the rest follows from its flags."},
    [NOTE_SYMBOL] = {.name = "symbol",
                     .title = "symbol",
                     .explanation = "The variable or function at an operand's address."},
    [NOTE_COMMENT] = {.name = "comment", .title = "comment", .explanation = "What the JVM's own listing says here."},
    [NOTE_CONSTANT] = {.name = "constant",
                       .title = "constant",
                       .explanation = "The class or the object that this number stands for."},
    [NOTE_OBSERVED] =
        {.name = "observed",
         .title = "observed",
         .explanation = "What look-ahead saw here by interpreting ahead of samples. It is of the whole page, whatever "
                        "is filtered. Missed branches are a model's estimate."},
    [NOTE_CHAIN] = {.name = "chain",
                    .title = "chain",
                    .explanation = "Is part of the longest chain that each turn of its loop hands to the next."},
    [NOTE_FINDING] = {.name = "finding",
                      .title = "finding",
                      .explanation = "Is evidence for the finding of this number in the summary."},
};

const struct kind_info time_kinds[TIME_KIND_COUNT] = {
    [TIME_WORK] = {.name = "work",
                   .title = "own work",
                   .explanation = "what the source says, and the waits for its memory"},
    [TIME_CHECKS] = {.name = "checks", .title = "checks", .explanation = "of ranges, types and null"},
    [TIME_GC_BARRIERS] = {.name = "gc-barriers",
                          .title = "GC barriers",
                          .explanation = "around stores and loads of references"},
    [TIME_ALLOCATION] = {.name = "allocation",
                         .title = "allocation",
                         .explanation = "taking and clearing memory for objects"},
    [TIME_LOCKS] = {.name = "locks", .title = "locks", .explanation = "entering and leaving synchronized code"},
    [TIME_SAFEPOINTS] = {.name = "safepoints", .title = "safepoints", .explanation = "polls, in loops and at returns"},
    [TIME_SPILLS] = {.name = "spills", .title = "spills", .explanation = "values going to the stack and back"},
    [TIME_CALLS] = {.name = "calls", .title = "calls", .explanation = "calls, returns, frames and dispatch"},
    [TIME_RUNTIME] = {.name = "runtime",
                      .title = "runtime",
                      .explanation = "its interpreter, stubs, compilers and collector"},
    [TIME_KERNEL] = {.name = "kernel", .title = "kernel", .explanation = "system calls, faults and interrupts"},
    [TIME_UNEXAMINED] = {.name = "unexamined",
                         .title = "not examined",
                         .explanation = "code without bytes, or too cold; --threshold 0 examines all"},
};
