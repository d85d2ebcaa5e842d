#pragma once

#include <string>

#include "ashtrace/audit/verdict.hpp"
#include "ashtrace/report/json.hpp"

namespace ashtrace::release_check {

struct Report {
  const Verdict& verdict;
  const Evidence& evidence;
  const Policy& policy;
  std::string policy_sha256;
  Seconds now;
};

/// What the annex shows. It names no place, person or file.
Json annex_json(const Report& report);

/// The same, with the details and notes that may name them.
Json verdict_json(const Report& report);

std::string verdict_text(const Report& report);

}  // namespace ashtrace::release_check
