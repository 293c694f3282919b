/* Turns a snapshot of a thread into its callers in user code. It never writes to the process, or stops it. */
#pragma once

#include "formats/snapshot.h"
#include "unwind/address_space.h"

struct unwound_frame {
    /* This is one past an address in the frame's instruction or bytecode, as a return address is. */
    uint64_t address;
    uint64_t stack_pointer;
};

typedef VECTOR(struct thread_registers) register_list;

/* All zeros is empty. It may be used for one walk after another. */
struct unwound_stack {
    uint64_t bytecode; /* The thread was interpreting the bytecode at this address, unless it is 0. */
    VECTOR(struct unwound_frame) callers; /* The innermost comes first. */
    /* This many callers are from the snapshot itself. The others are from memory that was read later. */
    size_t certain_count;
    bool has_read_later;
    /* These of the sample's own callers follow the certain ones. Unwind tables confirm each of the kernel's steps. */
    uint32_t first_of_kernels, count_of_kernels;
    uint64_t innermost_java; /* This is an address in the innermost frame of HotSpot's generated code, or 0. */
    enum stack_end end;
};

/* The snapshot's sample may have the callers that the kernel found by frame pointers, which lead across Go's stacks. */
void unwind(const struct address_space *space, const struct snapshot *snapshot, struct unwound_stack *stack);

/* Returns only what `bytecode` would be. It needs no more than the top of the stack. */
uint64_t unwind_bytecode(const struct address_space *space, const struct snapshot *snapshot);

/* Gives the registers that each caller will have when it is returned to, as far as the snapshot itself tells. */
void unwind_registers(const struct address_space *space, const struct snapshot *snapshot, register_list *callers);

void unwound_stack_free(struct unwound_stack *stack);
