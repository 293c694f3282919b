/* Reads what the user asks of V8, in Node's arguments and in NODE_OPTIONS. */
#pragma once

enum node_request {
    NODE_WANTS_DUMP = 1 << 0,
    NODE_WANTS_LOG = 1 << 1,
    NODE_NAMES_LOG = 1 << 2,
    NODE_USES_SNAPSHOT = 1 << 3,
    NODE_MAY_BE_JITLESS = 1 << 4,
};

/* Returns a set of enum node_request. The script's own arguments do not count. */
unsigned node_options_read(char *const *arguments);
