/* Turns the notices in a workspace's inbox into diagnostics. Agents leave most of them, and hotasm leaves the rest. */
#pragma once

#include "formats/notice_layout.h"
#include "recording/writer.h"

void notices_leave(int inbox_fd, enum notice notice);

void notices_report(int inbox_fd, struct writer *writer);
