/* Findings as JSON, for a report and for a diff. */
#pragma once

#include "analyze/model/diff.h"
#include "view/common/json_writer.h"

/* Writes the fields "findings" and "findings_limit". */
void json_write_findings(struct json *json, const struct findings *findings);

void json_write_finding_changes(struct json *json, const struct diff *diff);
