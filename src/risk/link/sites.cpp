#include "ashtrace/risk/link/sites.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/geo/distance.hpp"
#include "ashtrace/geo/grid.hpp"
#include "ashtrace/geo/place_finder.hpp"

namespace ashtrace::linking {
namespace {

/// Two places of one name that are farther apart than this were numbered separately.
constexpr double kSamePlaceM = 1000;
/// Above this many sites a person, raw coordinates are merged: it is noise that tells them apart.
constexpr double kMostSitesEach = 96;

Position position_of(const Places& places, PlaceId place) {
  return places.frame == Frame::kNone ? Position{} : places.positions[place];
}

/// Numbers the reference's places first, and then finds or adds those of the release.
class SiteList {
 public:
  SiteList(const Places& released, const Places& reference, PlaceKey key)
      : released_(released), reference_(reference), key_(key) {
    sites_.frame = reference.frame == Frame::kNone ? released.frame : reference.frame;
    for (PlaceId place = 0; place < reference.size(); ++place) {
      sites_.positions.push_back(position_of(reference, place));
      if (!reference.names.empty()) {
        by_name_.emplace(reference.names[place], place);
      }
      if (sites_.positions.back().is_located()) {
        by_position_.push_back(place);
      }
    }
    std::ranges::stable_sort(by_position_, [&](PlaceId a, PlaceId b) {
      return reference.positions[a] < reference.positions[b];
    });
    is_by_name_ = key == PlaceKey::kName || do_names_agree();
  }

  /// Without names to tell them apart, places at one position are one site.
  SiteId site_of_reference(PlaceId place) const {
    return is_by_name_ ? place : site_at(position_of(reference_, place)).value_or(place);
  }

  /// Appends the sites that a released place may be.
  void resolve(PlaceId place, std::vector<SiteId>& out) {
    const std::string_view name =
        released_.names.empty() ? std::string_view() : released_.names[place];
    const Position position =
        released_.frame == sites_.frame ? position_of(released_, place) : Position{};
    if (name != "*" && !add_members(name, position, out)) {
      out.push_back(find(name, position));
    }
  }

  /// Of the places resolved so far.
  bool are_names_in_doubt() const { return 4 * namesakes_passed_over_ > resolved_; }

  Places take() { return std::move(sites_); }

 private:
  /// False if the release has positions, and its names are new ones or the old ones dealt out anew:
  /// a place is then no nearer to its namesake than to any other's.
  bool do_names_agree() const {
    if (released_.frame != sites_.frame || released_.frame == Frame::kNone ||
        by_position_.empty()) {
      return true;
    }
    SeededRandom random(0);
    double namesakes = 0;
    double nearer = 0;
    for (PlaceId place = 0; place < released_.names.size(); ++place) {
      if (const auto known = by_name_.find(released_.names[place]); known != by_name_.end()) {
        const auto metres_to = [&](PlaceId theirs) {
          return distance_m(released_.positions[place], sites_.positions[theirs], sites_.frame);
        };
        ++namesakes;
        const PlaceId any = by_position_[random.below(by_position_.size())];
        nearer += metres_to(known->second) > metres_to(any) ? 0 : 1;
      }
    }
    return nearer > 0.75 * namesakes;
  }

  std::optional<SiteId> site_at(Position position) const {
    const auto same = std::ranges::partition_point(
        by_position_, [&](PlaceId place) { return reference_.positions[place] < position; });
    return same != by_position_.end() && reference_.positions[*same] == position
               ? std::optional(*same)
               : std::nullopt;
  }

  /// A name with spaces is a set if the reference lacks it but has some of its words. Members that
  /// the reference lacks are evidence of nobody, and are dropped. But "Stop 12", with a position of
  /// its own, is no set.
  bool add_members(std::string_view name, Position position, std::vector<SiteId>& out) const {
    if (name.find(' ') == std::string_view::npos || by_name_.contains(name)) {
      return false;
    }
    std::vector<SiteId> members;
    for (const auto word : std::views::split(name, ' ')) {
      if (const auto known = by_name_.find({word.begin(), word.end()}); known != by_name_.end()) {
        members.push_back(site_of_reference(known->second));
      }
    }
    if (members.size() < 2 && position.is_located() && !by_position_.empty()) {
      return false;
    }
    std::ranges::sort(members);
    std::ranges::unique_copy(members, std::back_inserter(out));
    return !members.empty();
  }

  SiteId find(std::string_view name, Position position) {
    ++resolved_;
    const std::optional<SiteId> here = site_at(position);
    const auto known = by_name_.find(name);
    if (known != by_name_.end() && (is_by_name_ || !position.is_located())) {
      Position& own = sites_.positions[known->second];
      own = own.is_located() ? own : position;
      if (key_ == PlaceKey::kName || !position.is_located() || own == position ||
          (!here && distance_m(own, position, sites_.frame) <= kSamePlaceM)) {
        return known->second;
      }
    }
    namesakes_passed_over_ += known != by_name_.end() ? 1 : 0;
    if (here) {
      return *here;
    }
    sites_.positions.push_back(position);
    return sites_.size() - 1;
  }

  const Places& released_;
  const Places& reference_;
  PlaceKey key_;
  Places sites_;
  std::unordered_map<std::string_view, SiteId> by_name_;
  std::vector<PlaceId> by_position_;
  bool is_by_name_ = true;
  std::size_t resolved_ = 0;
  std::size_t namesakes_passed_over_ = 0;
};

/// Moves each site to `target[site]`, and drops the sites that are then unused.
void merge_sites(SiteMap& map, const std::vector<SiteId>& target) {
  std::vector<SiteId> number(target.size(), kUnseen);
  Places kept{.frame = map.sites.frame};
  for (Groups<SiteId>* side : {&map.of_reference, &map.of_released}) {
    Groups<SiteId> merged;
    for (std::size_t place = 0; place < side->size(); ++place) {
      for (const SiteId site : (*side)[place]) {
        if (number[target[site]] == kUnseen) {
          number[target[site]] = kept.size();
          kept.positions.push_back(map.sites.positions[target[site]]);
        }
        merged.items.push_back(number[target[site]]);
      }
      const auto own =
          std::ranges::subrange(merged.items.begin() + merged.starts.back(), merged.items.end());
      std::ranges::sort(own);
      merged.items.erase(std::ranges::unique(own).begin(), merged.items.end());
      merged.close_group();
    }
    *side = std::move(merged);
  }
  map.sites = std::move(kept);
}

std::vector<SiteId> unmoved(const SiteMap& map) {
  std::vector<SiteId> target(map.sites.size());
  std::iota(target.begin(), target.end(), 0);
  return target;
}

/// Sets that never overlap are coarser cells, and the reference can be put in them too.
void merge_disjoint_sets(SiteMap& map) {
  std::vector<SiteId> target = unmoved(map);
  std::vector<bool> is_taken(target.size());
  for (const SiteId site : map.of_released.items) {
    if (is_taken[site]) {
      return;
    }
    is_taken[site] = true;
  }
  for (std::size_t place = 0; place < map.of_released.size(); ++place) {
    const auto members = map.of_released[place];
    Position centre{0, 0};
    for (const SiteId site : members) {
      target[site] = members[0];
      centre.north += map.sites.positions[site].north / members.size();
      centre.east += map.sites.positions[site].east / members.size();
    }
    if (members.size() > 1) {
      map.sites.positions[members[0]] = centre;
    }
  }
  merge_sites(map, target);
}

/// How one data set uses the sites.
struct Usage {
  std::vector<std::uint32_t> visitors;
  double visits = 0;
  double used = 0;

  Usage(const Records& records, const Groups<SiteId>& sites_of, std::size_t site_count)
      : visitors(site_count) {
    std::vector<PersonId> last(site_count, kUnseen);
    for (PersonId person = 0; person < records.rows.size(); ++person) {
      for (const Record& row : records.rows[person]) {
        for (const SiteId site : sites_of[row.place]) {
          if (std::exchange(last[site], person) != person) {
            used += visitors[site]++ == 0 ? 1 : 0;
            ++visits;
          }
        }
      }
    }
  }

  /// True of towers, venues and cells, and not of raw coordinates.
  bool are_sites_shared() const { return visits >= 1.5 * used; }

  double share_also_in(const Usage& other) const {
    double common = 0;
    for (std::size_t site = 0; site < visitors.size(); ++site) {
      common += other.visitors[site] > 0 ? visitors[site] : 0;
    }
    return common / std::max(visits, 1.0);
  }
};

/// Moves every other site to the nearest that `coarse` uses, unless it is clearly beyond them.
void snap_onto(SiteMap& map, const Usage& coarse) {
  Places anchors = map.sites;
  for (SiteId site = 0; site < anchors.size(); ++site) {
    anchors.positions[site] = coarse.visitors[site] > 0 ? anchors.positions[site] : Position{};
  }
  const PlaceFinder finder(anchors);
  std::vector<double> reach_m(anchors.size());
  std::vector<SiteId> target = unmoved(map);
  parallel_ranges(target.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t site = begin; site < end; ++site) {
      if (anchors.positions[site].is_located()) {
        reach_m[site] = finder.nearest(anchors.positions[site], 4).back().distance_m;
      }
    }
  });
  parallel_ranges(target.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t site = begin; site < end; ++site) {
      if (coarse.visitors[site] == 0 && map.sites.positions[site].is_located()) {
        const NearPlace near = finder.nearest(map.sites.positions[site]);
        target[site] = near.distance_m <= reach_m[near.place] ? near.place : site;
      }
    }
  });
  merge_sites(map, target);
}

/// Merges the sites of each cell into its first.
void merge_cells(SiteMap& map, const Grid& grid) {
  std::vector<std::pair<Grid::Cell, SiteId>> cells;
  for (SiteId site = 0; site < map.sites.size(); ++site) {
    if (map.sites.positions[site].is_located()) {
      cells.emplace_back(grid.cell_at(map.sites.positions[site], map.sites.frame), site);
    }
  }
  std::ranges::sort(cells);
  std::vector<SiteId> target = unmoved(map);
  for (std::size_t i = 0, first = 0; i < cells.size(); ++i) {
    if (i == 0 || cells[i].first != cells[first].first) {
      first = i;
      map.sites.positions[cells[i].second] = grid.centre(cells[i].first, map.sites.frame);
    }
    target[cells[i].second] = cells[first].second;
  }
  merge_sites(map, target);
}

bool has_position(const SiteMap& map, const Usage& usage) {
  return std::ranges::any_of(std::views::iota(std::size_t{0}, map.sites.size()), [&](auto site) {
    return usage.visitors[site] > 0 && map.sites.positions[site].is_located();
  });
}

/// Where the two hardly share a site, one is a coarser view of the other or both are raw.
void match_resolutions(SiteMap& map, const Records& released, const Records& reference) {
  const Usage ours(released, map.of_released, map.sites.size());
  Usage theirs(reference, map.of_reference, map.sites.size());
  const double common = std::max(ours.share_also_in(theirs), theirs.share_also_in(ours));
  if (!has_position(map, ours) || !has_position(map, theirs)) {
    if (common == 0 && ours.visits > 0) {
      throw InputError(
          "the release and the reference have no place in common, and no coordinates of one kind "
          "to compare; check --place, or locate the places with --places");
    }
    return;
  }
  if (common < 0.1) {
    const auto grid = Grid::behind(released.places);
    if (grid && !grid->is_exact() && released.places.frame == map.sites.frame) {
      return merge_cells(map, *grid);
    }
    if (ours.are_sites_shared() && (ours.used < 4 * theirs.used || !theirs.are_sites_shared())) {
      return snap_onto(map, ours);
    }
    if (theirs.are_sites_shared()) {
      return snap_onto(map, theirs);
    }
  } else if (theirs.are_sites_shared()) {
    return;
  }
  for (int side_m = 20;
       side_m < 10'000 &&
       (theirs.visits > kMostSitesEach * reference.people.size() || (side_m == 20 && common < 0.1));
       side_m *= 3) {
    merge_cells(map, Grid::square(side_m));
    theirs = Usage(reference, map.of_reference, map.sites.size());
  }
}

void flatten_sites(Places& sites) {
  if (std::ranges::any_of(sites.positions, &Position::is_located)) {
    std::ranges::transform(flatten(sites), sites.positions.begin(),
                           [](PlanePoint point) { return Position{point.y, point.x}; });
  }
  sites.frame = Frame::kMetres;
}

}  // namespace

SiteMap align_places(const Records& released, const Records& reference, PlaceKey key) {
  SiteMap map;
  SiteList list(released.places, reference.places, key);
  for (PlaceId place = 0; place < reference.places.size(); ++place) {
    if (reference.places.names.empty() || reference.places.names[place] != "*") {
      map.of_reference.items.push_back(list.site_of_reference(place));
    }
    map.of_reference.close_group();
  }
  std::vector<std::uint64_t> rows_at(released.places.size());
  for (const Record& row : released.rows.items) {
    ++rows_at[row.place];
  }
  for (PlaceId place = 0; place < rows_at.size(); ++place) {
    if (rows_at[place] > 0) {
      list.resolve(place, map.of_released.items);
    }
    map.of_released.close_group();
    map.hidden_rows += map.of_released[place].empty() ? rows_at[place] : 0;
    map.set_rows += map.of_released[place].size() > 1 ? rows_at[place] : 0;
  }
  map.are_names_in_doubt = list.are_names_in_doubt();
  map.sites = list.take();
  if (map.set_rows > 0) {
    merge_disjoint_sets(map);
  }
  match_resolutions(map, released, reference);
  flatten_sites(map.sites);
  return map;
}

}  // namespace ashtrace::linking
