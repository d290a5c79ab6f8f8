#pragma once

// All of tufa's public API. docs/embedding.md is the guide.
// IWYU pragma: begin_exports
#include <tufa/algebra.h>
#include <tufa/builder.h>
#include <tufa/catalog.h>
#include <tufa/check.h>
#include <tufa/connector.h>
#include <tufa/constant.h>
#include <tufa/context.h>
#include <tufa/cubes.h>
#include <tufa/error.h>
#include <tufa/golden.h>
#include <tufa/lineage.h>
#include <tufa/physical.h>
#include <tufa/plan.h>
#include <tufa/planner.h>
#include <tufa/prepared.h>
#include <tufa/reference.h>
#include <tufa/rule.h>
#include <tufa/script.h>
#include <tufa/settings.h>
#include <tufa/statements.h>
#include <tufa/statistics.h>
#include <tufa/view.h>
// IWYU pragma: end_exports
