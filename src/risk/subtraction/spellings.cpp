#include "ashtrace/risk/subtraction/spellings.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <numeric>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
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

/// The plain spelling, alone and less each of its letters. Labels that share one are a letter
/// apart.
std::vector<std::uint64_t> near_spellings(std::string_view label) {
  constexpr std::size_t kFewestLetters = 4;
  const std::string plain = plain_spelling(label);
  std::vector<std::uint64_t> hashes{hash_text(plain)};
  for (std::size_t i = 0; i < plain.size() && plain.size() >= kFewestLetters; ++i) {
    if (plain[i] < '0' || plain[i] > '9') {
      hashes.push_back(hash_text(std::string(plain).erase(i, 1)));
    }
  }
  return hashes;
}

/// Where one table has each of its labels on one axis. A slice is a label on each other axis.
class LabelRows {
 public:
  LabelRows(const std::vector<Axis>& axes, const Axis& axis, std::size_t table)
      : cut_(axis.cuts[table]), slices_(cut_.first_implied), is_known_(cut_.first_implied) {
    std::vector<std::uint64_t> all;
    for (std::size_t row = 0; row < cut_.label_of_row.size(); ++row) {
      const std::uint32_t label = cut_.label_of_row[row];
      if (label >= cut_.first_implied) {
        continue;
      }
      std::uint64_t slice = 1;
      for (const Axis& other : axes) {
        if (const Cut& cut = other.cuts[table]; &other != &axis && !cut.is_whole()) {
          slice = mix(slice, cut.label_of_row[row]);
          is_known_[label] = is_known_[label] || cut.label_of_row[row] == cut.total();
        }
      }
      slices_[label].push_back(slice);
      all.push_back(slice);
    }
    std::ranges::sort(all);
    sum_of_all_ = std::accumulate(all.begin(), std::ranges::unique(all).begin(), std::uint64_t{0});
    for (std::size_t leaf = 0; leaf < cut_.finest.size(); ++leaf) {
      if (std::ranges::any_of(axis.cuts, [&](const Cut& cut) {
            return &cut != &cut_ && !cut.labels_of_leaf[leaf].empty();
          })) {
        for (const std::uint32_t label : cut_.labels_of_leaf[leaf]) {
          is_known_[label] = true;
        }
      }
    }
  }

  /// A label that nothing else knows, and the known one that it seems to stand for.
  std::optional<std::pair<std::string, std::string>> find_misspelled(bool do_sums_fail) {
    if (std::ranges::count(is_known_, false) == 0) {
      return std::nullopt;
    }
    // Known labels, by their near spellings and by the sum of the slices that they miss.
    std::multimap<std::uint64_t, std::uint32_t> known;
    for (std::uint32_t label = 0; label < slices_.size(); ++label) {
      std::ranges::sort(slices_[label]);
      if (is_known_[label]) {
        known.emplace(sum_of_all_ - sum_of(label), label);
        for (const std::uint64_t hash : near_spellings(cut_.labels[label])) {
          known.emplace(hash, label);
        }
      }
    }
    for (std::uint32_t label = 0; label < slices_.size(); ++label) {
      if (is_known_[label]) {
        continue;
      }
      for (const std::uint64_t hash :
           do_sums_fail ? with_sum(label) : near_spellings(name(label))) {
        for (auto [one, end] = known.equal_range(hash); one != end; ++one) {
          const std::uint32_t other = one->second;
          const bool is_plain = plain_spelling(name(label)) == plain_spelling(name(other));
          if ((do_sums_fail || is_plain || sum_of(label) + sum_of(other) == sum_of_all_) &&
              !are_ever_together(label, other)) {
            return std::pair(name(label), name(other));
          }
        }
      }
    }
    return std::nullopt;
  }

 private:
  const std::string& name(std::uint32_t label) const { return cut_.labels[label]; }

  std::uint64_t sum_of(std::uint32_t label) const {
    return std::accumulate(slices_[label].begin(), slices_[label].end(), std::uint64_t{0});
  }

  std::vector<std::uint64_t> with_sum(std::uint32_t label) const {
    std::vector<std::uint64_t> hashes = near_spellings(name(label));
    hashes.push_back(sum_of(label));
    return hashes;
  }

  bool are_ever_together(std::uint32_t one, std::uint32_t other) const {
    return std::ranges::any_of(slices_[one], [&](std::uint64_t slice) {
      return std::ranges::binary_search(slices_[other], slice);
    });
  }

  const Cut& cut_;
  std::vector<std::vector<std::uint64_t>> slices_;
  /// Whether another table or one of its own totals has the label.
  std::vector<bool> is_known_;
  std::uint64_t sum_of_all_ = 0;
};

}  // namespace

void check_spelled_alike_within(const std::vector<Axis>& axes, const Tables& tables,
                                bool do_sums_fail) {
  for (const Axis& axis : axes) {
    for (std::size_t table = 0; table < tables.size() && axis.is_matched_by_name; ++table) {
      if (const auto labels = LabelRows(axes, axis, table).find_misspelled(do_sums_fail)) {
        throw InputError(formatted(
            "{} has the {} '{}' only where it lacks '{}'. A name that is spelled in two ways would "
            "hide leaks, so spell it alike in every row; if they do differ, list every {} in a "
            "file for --nesting",
            tables[table].name, axis.name, labels->first, labels->second, axis.name));
      }
    }
  }
}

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
