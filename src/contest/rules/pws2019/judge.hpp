#pragma once

#include <memory>

#include "ashtrace/contest/rule_set.hpp"
#include "ashtrace/contest/rules/pws2019/traces.hpp"

namespace ashtrace::contest::pws2019 {

std::unique_ptr<const Judge> load_judge(const Dataset& dataset);

/// Throws Refusal unless it has `people`, and they aren't too many.
Traces read_knowledge(const File& file, std::size_t people);

}  // namespace ashtrace::contest::pws2019
