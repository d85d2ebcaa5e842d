#include "ashtrace/risk/subtraction/spellings.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"

namespace ashtrace::subtraction {
namespace {

using Tables = std::vector<LabelledTable>;

std::string plain_spelling(std::string_view label) {
  std::string plain = lower_case(trim(label));
  // Between numbers, a sign or a separator tells labels apart.
  if (plain.find_first_of("0123456789") == std::string::npos) {
    std::erase_if(plain, [](unsigned char c) { return std::ispunct(c) != 0 || c == ' '; });
    return plain.empty() ? std::string(label) : plain;
  }
  if (plain.ends_with(".0")) {
    plain.resize(plain.size() - 2);
  }
  return plain.erase(0, plain.find_first_not_of('0'));
}

/// The finest labels of `one` for leaves that `other` doesn't name.
std::vector<std::string> labels_only_in(const Cut& one, const Cut& other) {
  std::vector<std::string> labels;
  for (std::size_t leaf = 0; leaf < one.finest.size() && !other.is_whole(); ++leaf) {
    if (one.finest[leaf] < one.first_implied && other.labels_of_leaf[leaf].empty()) {
      labels.push_back(one.labels[one.finest[leaf]]);
    }
  }
  return labels;
}

bool share_a_leaf(const Cut& one, const Cut& other) {
  for (std::size_t leaf = 0; leaf < one.finest.size(); ++leaf) {
    if (!one.labels_of_leaf[leaf].empty() && !other.labels_of_leaf[leaf].empty()) {
      return true;
    }
  }
  return false;
}

[[noreturn]] void refuse(const Axis& axis, const LabelledTable& one, const std::string& its,
                         const LabelledTable& other, const std::string& theirs) {
  throw InputError(formatted(
      "{} has the {} '{}', which {} lacks, and that has '{}'. A name that is spelled in two ways "
      "would hide leaks, so spell each alike in every table; if they do differ, list every {} in "
      "a file for --nesting",
      one.name, axis.name, its, other.name, theirs, axis.name));
}

}  // namespace

void check_spelled_alike(const Axis& axis, const Tables& tables) {
  for (std::size_t other = 0; other < tables.size() && axis.is_matched_by_name; ++other) {
    const Cut& cut = axis.cuts[other];
    std::map<std::string, std::string> by_plain;
    for (const std::string& label : std::span(cut.labels).first(cut.first_implied)) {
      by_plain.emplace(plain_spelling(label), label);
    }
    for (std::size_t one = 0; one < tables.size(); ++one) {
      for (const std::string& label : labels_only_in(axis.cuts[one], cut)) {
        const auto alike = by_plain.find(plain_spelling(label));
        if (alike != by_plain.end() && alike->second != label) {
          refuse(axis, tables[one], label, tables[other], alike->second);
        }
      }
    }
  }
}

void check_only_lacks(const Axis& axis, const Tables& tables, std::size_t table) {
  for (std::size_t other = 0; other < tables.size() && axis.is_matched_by_name; ++other) {
    const auto own = labels_only_in(axis.cuts[table], axis.cuts[other]);
    const auto theirs = labels_only_in(axis.cuts[other], axis.cuts[table]);
    if (!own.empty() && !theirs.empty() && share_a_leaf(axis.cuts[table], axis.cuts[other])) {
      refuse(axis, tables[table], own.front(), tables[other], theirs.front());
    }
  }
}

}  // namespace ashtrace::subtraction
