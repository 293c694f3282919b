/* Reaches HotSpot's attach listener, starting it only where the signal for that is certain to be harmless. */
#pragma once

#include "collect/program/target.h"

/* Gives a connected socket, which the caller closes. */
struct error *jvm_listener_connect(const struct target *target, int *socket_fd);
