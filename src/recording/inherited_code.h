/* How a recording tells which generated code a forked child has from its ancestors. */
#pragma once

/* Generated code is inherited through this many forks. */
enum { INHERITED_CODE_DEPTH = 64 };

/* A child's memory is compared with that code in aligned cells of this size. */
enum { HEIR_CELL_SIZE = 64 };

/*
 * A mapping with this path is no mapping. It says that from its time on, the process had other bytes in one cell
 * than a piece of an ancestor's code. Its file offset is the id of that code.
 */
#define NOT_INHERITED_PATH "//not-inherited"
