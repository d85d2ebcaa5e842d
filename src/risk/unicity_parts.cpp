#include "ashtrace/risk/unicity_parts.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <optional>

#include "ashtrace/risk/detail/crowds.hpp"
#include "ashtrace/risk/detail/sampling.hpp"

namespace ashtrace {
namespace {

using detail::Fact;
using detail::KnownPoints;

DrawnPoint to_drawn(const Fact& point, const KnownPoints& known) {
  return {known.slots ? known.slots->timeline().slots[point.when].start : point.when,
          known.details.keys.empty() ? 0 : known.details.keys[point.detail], point.place};
}

/// Finds drawn points by a part's own numbers for slots and details.
class FactFinder {
 public:
  explicit FactFinder(const KnownPoints& known) : known_(known) {
    for (const std::uint64_t key : known.details.keys) {
      details_.emplace(key, details_.size());
    }
  }

  /// Empty if nobody in the part has that slot, or that detail.
  std::optional<Fact> find(const DrawnPoint& drawn) const {
    Fact point{static_cast<std::uint32_t>(drawn.time), drawn.place};
    if (known_.slots) {
      const std::vector<Slot>& slots = known_.slots->timeline().slots;
      const auto slot = std::ranges::lower_bound(slots, drawn.time, {}, &Slot::start);
      if (slot == slots.end() || slot->start != drawn.time) {
        return std::nullopt;
      }
      point.when = slot - slots.begin();
    }
    if (!details_.empty()) {
      const auto entry = details_.find(drawn.detail);
      if (entry == details_.end()) {
        return std::nullopt;
      }
      point.detail = entry->second;
    }
    return point;
  }

 private:
  const KnownPoints& known_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> details_;
};

}  // namespace

void DrawnSets::add(const DrawnSets& other) {
  ends.resize(other.ends.size());
  for (std::size_t quota = 0; quota < ends.size(); ++quota) {
    for (const std::size_t end : other.ends[quota]) {
      ends[quota].push_back(lists.items.size() + end);
    }
  }
  for (std::size_t list = 0; list < other.lists.size(); ++list) {
    lists.add_group(other.lists[list]);
  }
}

std::vector<CrowdSizes> DrawnSets::tally(const std::vector<std::uint32_t>& crowds) const {
  std::vector<CrowdSizes> sizes(ends.size());
  for (std::size_t quota = 0; quota < ends.size(); ++quota) {
    for (const std::size_t end : ends[quota]) {
      ++sizes[quota][crowds[end]];
    }
  }
  return sizes;
}

Census take_census(const Records& part, const UnicityOptions& options) {
  const KnownPoints known(part, options.knowledge);
  const detail::Lottery lottery(part, options.seed);
  return detail::ViewPanel(known.view, lottery, options).census();
}

DrawnSets draw_sets(const Records& part, const UnicityOptions& options,
                    const std::vector<Quota>& quotas) {
  const KnownPoints known(part, options.knowledge);
  const detail::Lottery lottery(part, options.seed);
  const detail::Sample sample = detail::ViewPanel(known.view, lottery, options).draw(quotas);
  DrawnSets sets{.lists = {.starts = sample.lists.starts}};
  for (const Fact& point : sample.lists.items) {
    sets.lists.items.push_back(to_drawn(point, known));
  }
  for (const std::vector<detail::Draw>& draws : sample.draws) {
    std::ranges::transform(draws, std::back_inserter(sets.ends.emplace_back()),
                           &detail::Draw::last);
  }
  return sets;
}

std::vector<std::uint32_t> count_crowds(const Records& part, const UnicityOptions& options,
                                        const Groups<DrawnPoint>& lists, std::uint32_t enough) {
  const KnownPoints known(part, options.knowledge);
  const FactFinder finder(known);
  // Each list is cut at the first point that nobody here can have.
  Groups<Fact> found;
  std::vector<std::size_t> sources;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    for (std::size_t item = lists.starts[list]; item < lists.starts[list + 1]; ++item) {
      const std::optional<Fact> point = finder.find(lists.items[item]);
      if (!point) {
        break;
      }
      found.items.push_back(*point);
      sources.push_back(item);
    }
    if (found.items.size() > found.starts.back()) {
      found.close_group();
    }
  }
  const detail::Crowds crowds = detail::count_crowds(known.view, found, enough);
  std::vector<std::uint32_t> sizes(lists.items.size());
  for (std::size_t i = 0; i < sources.size(); ++i) {
    sizes[sources[i]] = crowds.sizes[i];
  }
  return sizes;
}

}  // namespace ashtrace
