/* Asks the debuginfod servers of DEBUGINFOD_URLS for debug files. Nothing else in hotasm uses the network. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

struct debug_servers;

/* Fails if no server is set, or libdebuginfod is not installed. It asks no server yet. The caller frees the result. */
struct error *debug_servers_new(struct debug_servers **servers);

/* Lets the user end a transfer: it is given up once this count, of Ctrl-C and the like, goes up. */
void debug_servers_watch(struct debug_servers *servers, unsigned (*count_interruptions)(void));

/*
 * Fetches the debug file of a build into libdebuginfod's cache, and sets `path`, which the caller frees. This waits for
 * the servers, so call it only once sampling is over. After two transfers in a row have stalled, or Ctrl-C has ended
 * one, all others fail at once. The error's number is ENOENT if the servers answered that they have no such file.
 */
struct error *debug_servers_fetch(struct debug_servers *servers, struct bytes build_id, char **path);

void debug_servers_free(struct debug_servers *servers);
DEFINE_AUTO_POINTER(struct debug_servers, debug_servers_free)
