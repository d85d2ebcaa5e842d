#include "ashtrace/contest/file.hpp"

#include <utility>

#include "ashtrace/base/text.hpp"

namespace ashtrace::contest {
namespace {

std::string describe(const std::string& file_name, const std::vector<Fault>& faults) {
  std::string text;
  for (const Fault& fault : faults) {
    text += formatted("{}{}{}: {} (rule {})", text.empty() ? "" : "\n", file_name,
                      fault.line > 0 ? formatted(", line {}", fault.line) : "", fault.message,
                      fault.rule);
  }
  return text;
}

}  // namespace

Refusal::Refusal(const std::string& file_name, std::vector<Fault> faults)
    : InputError(describe(file_name, faults)), faults_(std::move(faults)) {}

void Faults::add(std::size_t line, std::string rule, std::string message) {
  faults_.push_back({line, std::move(rule), std::move(message)});
  if (faults_.size() >= kMost) {
    refuse_if_any();
  }
}

void Faults::refuse_if_any() const {
  if (!faults_.empty()) {
    throw Refusal(file_name_, faults_);
  }
}

void refuse(const File& file, std::size_t line, std::string rule, std::string message) {
  throw Refusal(file.name, {{line, std::move(rule), std::move(message)}});
}

}  // namespace ashtrace::contest
