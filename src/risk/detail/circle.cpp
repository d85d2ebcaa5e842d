#include "ashtrace/risk/detail/circle.hpp"

#include <algorithm>
#include <limits>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace::detail {

Groups<Member> list_members(const Holdings& holdings, const std::vector<bool>& wanted) {
  Groups<Member> members;
  for (FactId fact = 0; fact < wanted.size(); ++fact) {
    members.starts.push_back(members.starts.back() + (wanted[fact] ? holdings.holders[fact] : 0));
  }
  members.items.resize(members.starts.back());
  std::vector<std::size_t> next = members.starts;
  // Each thread takes a range of facts with an equal share of the members.
  const std::size_t parts = thread_count();
  const auto first_fact = [&](std::size_t part) -> FactId {
    const auto share = members.items.size() * part / parts;
    return (part == 0 ? std::ranges::upper_bound(members.starts, share) - 1
                      : std::ranges::lower_bound(members.starts, share)) -
           members.starts.begin();
  };
  parallel_tasks(parts, [&](std::size_t part) {
    const FactId begin = first_fact(part);
    const FactId end = first_fact(part + 1);
    for (PersonId person = 0; begin < end && person < holdings.held.size(); ++person) {
      const std::span<const FactId> facts = holdings.held[person];
      for (std::uint32_t rank = std::ranges::lower_bound(facts, begin) - facts.begin();
           rank < facts.size() && facts[rank] < end; ++rank) {
        if (wanted[facts[rank]]) {
          members.items[next[facts[rank]]++] = {person, rank};
        }
      }
    }
  });
  return members;
}

Circle::Circle(const Holdings& holdings) : holdings_(holdings), row_of_(holdings.facts.size()) {}

void Circle::draw(FactId anchor, std::span<const Member> members,
                  std::span<const std::uint32_t> targets) {
  for (const FactId fact : facts_) {
    row_of_[fact] = 0;
  }
  members_ = members;
  words_ = (members.size() + kWordBits - 1) / kWordBits;
  facts_.assign(2, anchor);
  row_of_[anchor] = kAnchor;
  for (const std::uint32_t target : targets) {
    for (const FactId fact : later_facts(target)) {
      if (row_of_[fact] == 0) {
        row_of_[fact] = facts_.size();
        facts_.push_back(fact);
      }
    }
  }
  fill_rows();
  counts_.resize(rows());
  for (std::uint32_t row = 0; row < rows(); ++row) {
    counts_[row].row = row;
  }
  count_shared(bits(kAnchor), counts_, std::numeric_limits<std::uint32_t>::max());
}

void Circle::fill_rows() {
  constexpr std::uint32_t kAhead = 4;
  const bool has_values = !holdings_.values.empty();
  bits_.assign(rows() * words_, 0);
  values_.resize(std::max(values_.size(), has_values ? rows() * size() : 0));
  const std::size_t* const starts = holdings_.held.starts.data();
  const FactId* const held = holdings_.held.items.data();
  const std::uint32_t* const row_of = row_of_.data();
  const std::size_t words = words_;
  found_.resize(rows());
  std::uint32_t* const found = found_.data();
  for (std::uint32_t index = 0; index < size(); ++index) {
    if (index + 2 * kAhead < size()) {
      __builtin_prefetch(starts + members_[index + 2 * kAhead].person);
      const Member& ahead = members_[index + kAhead];
      for (const std::size_t offset : {0, 16, 32, 48}) {
        __builtin_prefetch(
            held + std::min(starts[ahead.person] + ahead.rank + offset, starts[ahead.person + 1]));
      }
    }
    const Member& member = members_[index];
    const std::size_t begin = starts[member.person] + member.rank;
    const std::size_t end = rows() > kAnchor + 1 ? starts[member.person + 1] : begin + 1;
    std::size_t count = 0;
    for (std::size_t i = begin; i < end; ++i) {
      const std::uint32_t row = row_of[held[i]];
      found[count] = row;
      count += row != 0 ? 1 : 0;
    }
    Word* const column = bits_.data() + index / kWordBits;
    const Word bit = Word{1} << index % kWordBits;
    for (const std::uint32_t row : std::span(found, count)) {
      column[row * words] |= bit;
    }
    for (std::size_t i = begin; has_values && i < end; ++i) {
      values_[std::size_t{row_of[held[i]]} * size() + index] = holdings_.values[i];
    }
  }
}

void Circle::list_rows(std::uint32_t target, std::vector<RowCount>& options) const {
  const std::span<const FactId> facts = later_facts(target);
  options.resize(facts.size());
  std::ranges::transform(facts, options.begin(),
                         [&](FactId fact) { return counts_[row_of_[fact]]; });
}

std::uint32_t Circle::find_holders_of_all(std::uint32_t target, std::vector<Word>& crowd) const {
  crowd.assign(bits(kAnchor), bits(kAnchor) + words_);
  std::uint32_t count = size();
  for (const FactId fact : later_facts(target)) {
    if (count == 1) {
      break;
    }
    count = intersect(crowd.data(), bits(row_of_[fact]), crowd.data(), words_);
  }
  return count;
}

}  // namespace ashtrace::detail
