/* Copies of pages of code, and the shapes of frames that were worked out from them, for the unwinder. */
#pragma once

#include "base/arena.h"
#include "unwind/frame_shape.h"

enum { CODE_PAGE_SIZE = 4096, CODE_PAGE_OVERLAP = 16 };

struct code_page {
    uint64_t read_at;
    uint64_t version; /* This changes with the contents. */
    size_t size; /* This includes some of the next page, if there is one, for an instruction that straddles them. */
    uint8_t bytes[CODE_PAGE_SIZE + CODE_PAGE_OVERLAP];
};

/* All zeros is empty. */
struct code_pages {
    struct map pages, shapes;
    struct arena arena;
};

/* Returns the page that holds a position, which is all zeros if it is new. */
NEVER_NULL struct code_page *code_pages_find(struct code_pages *pages, uint64_t position);

/* Returns the page's bytes from a position in it on. */
struct bytes code_page_bytes(const struct code_page *page, uint64_t position);

/* Returns the shape at an address, and keeps it under the two keys. The second must change with the code. */
struct frame_shape code_pages_shape(struct code_pages *pages, const struct shape_search *search, uint64_t address,
                                    uint64_t position, uint64_t version);

/* Frees everything if it has grown large. Nothing may point into it. */
void code_pages_trim(struct code_pages *pages);

void code_pages_free(struct code_pages *pages);
