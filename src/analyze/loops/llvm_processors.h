/* LLVM's names for processors. */
#pragma once

/* Takes a recording's `processor_id`, which may be NULL. Returns NULL for a processor that is not known. */
const char *llvm_processor_name(const char *processor_id);
