/* What the unwinder needs of a module: its rules and its code, by file offset. Each is read once. */
#pragma once

#include "capture/code/code_pages.h"
#include "capture/native/module_file.h"

/* All zeros is empty. Nothing in it points into the module's file. */
struct module_frames {
    struct map rules;
    struct arena arena;
    struct code_pages code;
};

/* Returns NULL if the file has no rule there, or is gone. Its symbols must have been loaded. */
const struct frame_rule *module_frames_rule(struct module_frames *frames, struct module_file *file,
                                            uint64_t file_offset);

/* Returns the bytes from an offset on, as a code_reader does. */
struct bytes module_frames_code(struct module_frames *frames, struct module_file *file, uint64_t file_offset);

void module_frames_free(struct module_frames *frames);
