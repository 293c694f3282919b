/* What the rules for accesses that wait for memory have in common. */
#pragma once

#define POINTER_CHASING_ADVICE                                                                                         \
    "keep the elements in an array or a wider tree, allocate them in the order of their use, or follow several "       \
    "chains at once."
#define SCATTERED_ACCESS_ADVICE                                                                                        \
    "visit the data in the order in which it lies, make it smaller, or keep values side by side in place of "          \
    "references to them."
