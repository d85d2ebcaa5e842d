#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ashtrace/risk/detail/point_view.hpp"
#include "ashtrace/risk/panel.hpp"

namespace ashtrace::detail {

/// Everybody, in the order of their tickets.
struct Lottery {
  Lottery(const Records& records, std::uint64_t seed);

  /// For each person.
  std::vector<std::uint64_t> tickets;
  std::vector<PersonId> order;
};

/// A set of one person's points: the start of one of a sample's lists.
struct Draw {
  PersonId person;
  /// The index of its last point among the lists' items, and so of its crowd in their Crowds.
  std::size_t last;
};

struct Sample {
  Groups<Fact> lists;
  /// For each quota.
  std::vector<std::vector<Draw>> draws;
};

/// The people of a view on this machine. It refers to the view and the lottery.
class ViewPanel : public Panel {
 public:
  ViewPanel(const PointView& view, const Lottery& lottery, const UnicityOptions& options);

  const Census& census() const override { return census_; }
  std::vector<CrowdSizes> poll(const std::vector<Quota>& quotas,
                               std::uint32_t enough) const override;

  Sample draw(const std::vector<Quota>& quotas) const;

 private:
  const PointView& view_;
  const Lottery& lottery_;
  /// For each person.
  std::vector<std::uint32_t> sizes_;
  Census census_;
};

/// `crowds` are beside the items of the draws' lists.
CrowdSizes tally_crowds(std::span<const Draw> draws, std::span<const std::uint32_t> crowds);

/// options.points in ascending order, each once.
std::vector<int> sorted_points(const UnicityOptions& options);

}  // namespace ashtrace::detail
