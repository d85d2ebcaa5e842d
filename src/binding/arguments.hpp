#pragma once

#include <span>
#include <string>

#include "ashtrace/cli/command.hpp"

namespace ashtrace::binding {

/// Every family and command, as JSON.
std::string declarations_json();

/// Fills the argument's target. Throws UsageError if the values don't fit its type.
void set_argument(const cli::Argument& argument, std::span<const char* const> values);

}  // namespace ashtrace::binding
