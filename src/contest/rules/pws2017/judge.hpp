#pragma once

#include <memory>

#include "ashtrace/contest/rule_set.hpp"

namespace ashtrace::contest::pws2017 {

std::unique_ptr<const Judge> load_judge(File original);

}  // namespace ashtrace::contest::pws2017
