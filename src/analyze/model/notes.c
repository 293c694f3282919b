#include "analyze/model/notes.h"

const struct kind_info note_kinds[NOTE_KIND_COUNT] = {
    [NOTE_GC_BARRIER] = {"gc-barrier", "GC barrier",
                         "Tells the collector of a reference that was stored or loaded. Primitives need none, and "
                         "collectors differ in how much they need.",
                         TIME_GC_BARRIERS},
    [NOTE_ALLOCATION] =
        {"allocation", "allocation",
         "Takes memory from the thread's own buffer and clears it. It is here because the object escapes.",
         TIME_ALLOCATION},
    [NOTE_MONITOR] = {"monitor", "monitor",
                      "Takes or releases the lock of a synchronized block or method. Even without contention that is "
                      "an atomic update.",
                      TIME_LOCKS},
    [NOTE_SAFEPOINT_POLL] = {"safepoint-poll", "safepoint poll",
                             "Asks whether the JVM wants this thread to stop. There is one at each return, and in "
                             "loops that are not counted.",
                             TIME_SAFEPOINTS},
    [NOTE_ENTRY_BARRIER] = {"entry-barrier", "entry barrier",
                            "Lets the collector see the method's own references before it runs. It is part of each "
                            "call that was not inlined.",
                            TIME_CALLS},
    [NOTE_STACK_BANG] = {"stack-bang", "stack bang",
                         "Touches the stack well below the new frame, so that an overflow is found on entry. It is "
                         "part of each call that was not inlined.",
                         TIME_CALLS},
    [NOTE_INLINE_CACHE] =
        {"inline-cache", "inline cache",
         "A virtual call passes the class that it expects, and the method checks that against its receiver.",
         TIME_CALLS},
    [NOTE_ARRAY_LENGTH] = {"array-length", "array length",
                           "Reads an array's length from its header. It is often the first touch of the array, and so "
                           "takes the cache miss."},
    [NOTE_ARRAY_ELEMENT] = {"array-element", "array element", "Reads or writes an element of an array."},
    [NOTE_FIELD] = {"field", "field", "Reads or writes a field of an object or a class."},
    [NOTE_RANGE_CHECK] =
        {"range-check", "range check",
         "Compares an index with a length. The compiler drops it from a loop whose index it can bound.", TIME_CHECKS},
    [NOTE_TYPE_CHECK] = {"type-check", "type check",
                         "Tests an object's class: for a cast, an instanceof, a store into an array, or to guard a "
                         "call that was inlined.",
                         TIME_CHECKS},
    [NOTE_NULL_CHECK] =
        {"null-check", "null check",
         "Tests for null. On a load or a store it is free: the access faults, and the JVM makes an exception of that.",
         TIME_CHECKS},
    [NOTE_UNCOMMON_TRAP] =
        {"uncommon-trap", "uncommon trap",
         "A path that the compiler left out, since it had never been taken. Taking it goes back to the interpreter."},
    [NOTE_SPILL] = {"spill", "spill",
                    "Parks a value on the stack or takes it back, for want of registers or because of a call.",
                    TIME_SPILLS},
    [NOTE_ATOMIC] = {"atomic", "atomic",
                     "An update that no other core can come between. It costs tens of cycles, and far more when cores "
                     "share the line."},
    [NOTE_FENCE] = {"fence", "fence", "Waits until earlier accesses to memory are done, as after a volatile store."},
    [NOTE_DIVISION] = {"division", "division",
                       "Takes many times as long as a multiplication. A constant divisor or a power of two avoids it."},
    [NOTE_CALL] = {"call", "call", "A call, or a jump out of this code, and where it goes."},
    [NOTE_SYMBOL] = {"symbol", "symbol", "The variable or function at an operand's address."},
    [NOTE_COMMENT] = {"comment", "comment", "What the JVM's own listing says here."},
};

const struct kind_info time_kinds[TIME_KIND_COUNT] = {
    [TIME_WORK] = {"work", "own work", "what the source says, and the waits for its memory"},
    [TIME_CHECKS] = {"checks", "checks", "of ranges, types and null"},
    [TIME_GC_BARRIERS] = {"gc-barriers", "GC barriers", "around stores and loads of references"},
    [TIME_ALLOCATION] = {"allocation", "allocation", "taking and clearing memory for objects"},
    [TIME_LOCKS] = {"locks", "locks", "entering and leaving synchronized code"},
    [TIME_SAFEPOINTS] = {"safepoints", "safepoints", "polls, in loops and at returns"},
    [TIME_SPILLS] = {"spills", "spills", "values going to the stack and back"},
    [TIME_CALLS] = {"calls", "calls", "calls, returns, frames and dispatch"},
    [TIME_RUNTIME] = {"runtime", "runtime", "its interpreter, stubs, compilers and collector"},
    [TIME_KERNEL] = {"kernel", "kernel", "system calls, faults and interrupts"},
    [TIME_UNEXAMINED] = {"unexamined", "not examined", "code without bytes, or too cold; --threshold 0 examines all"},
};
