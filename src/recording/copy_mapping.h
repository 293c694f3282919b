/* How a recording tells of memory into which a process has copied a file's code. */
#pragma once

/* A mapping with this path and a module is such a copy. A runtime's own description of that code counts for more. */
#define COPY_MAPPING_PATH "//anon"
