#include "ashtrace/io/detail/settle_places.hpp"

#include <algorithm>
#include <utility>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/place_list.hpp"

namespace ashtrace::detail {
namespace {

class Settler {
 public:
  Settler(const TracePlan& plan, MergedPlaces& merged, std::vector<std::uint64_t> rows_at,
          ReadSummary& summary)
      : plan_(plan),
        source_(plan.source),
        merged_(merged),
        places_(merged.places),
        rows_at_(std::move(rows_at)),
        summary_(summary) {}

  void run() {
    merged_.lost.resize(plan_.has_trips() ? merged_.place_of.size() : 0);
    keep_if([&](PlaceId place) { return rows_at_[place] > 0; }, "");
    if (plan_.place.keeps_pairs) {
      summary_.grid = places_.names.empty() ? std::optional(Grid()) : std::nullopt;
      return;
    }
    if (plan_.place.name && plan_.use == RowUse::kTracks) {
      PlaceMap trimmed = trim_names(places_);
      move_to(std::move(trimmed.places), trimmed.place_of, "");
    }
    std::optional<Places> list = plan_.snapped_to;
    if (plan_.place.name && source_.places) {
      list =
          read_place_list(*source_.places, source_.encoding,
                          source_.is_domain_declared ? std::vector<std::string>() : places_.names,
                          plan_.zone, source_.time_format);
      locate_by(*list);
    } else if (plan_.place.name) {
      locate_named();
    }
    summary_.grid = plan_.grid;
    if (plan_.grid && (plan_.place.name || plan_.snapped_to)) {
      lay(*plan_.grid, list);
    }
    if (source_.is_domain_declared && (source_.onto || list)) {
      const Places& domain = source_.onto ? *source_.onto : *list;
      move_to(domain, match_places(places_, domain), "outside_domain");
    } else if (source_.onto && !source_.grid && summary_.grid == Grid()) {
      snap_if_unlike(*source_.onto);
    }
  }

 private:
  /// Moves the rows at each place p to `place_of[p]`, or leaves them out for `cause`.
  void move_to(Places places, const std::vector<PlaceId>& place_of, const char* cause) {
    std::vector<std::uint64_t> rows_at(places.size());
    for (PlaceId place = 0; place < place_of.size(); ++place) {
      if (place_of[place] != kUnseen) {
        rows_at[place_of[place]] += rows_at_[place];
      } else if (rows_at_[place] > 0 && !plan_.has_trips()) {
        summary_.left_out[cause] += rows_at_[place];
      }
    }
    for (std::size_t coder = 0; coder < merged_.place_of.size(); ++coder) {
      Codes& codes = merged_.place_of[coder];
      for (std::uint32_t& place : codes) {
        // Whether a trip is left out depends on its other end too.
        if (plan_.has_trips() && place != kUnseen && place_of[place] == kUnseen) {
          merged_.lost[coder].emplace(&place - codes.data(), cause);
        }
        place = place == kUnseen ? kUnseen : place_of[place];
      }
    }
    places_ = std::move(places);
    rows_at_ = std::move(rows_at);
  }

  template <typename IsKept>
  void keep_if(const IsKept& is_kept, const char* cause) {
    std::vector<PlaceId> place_of(places_.size(), kUnseen);
    PlaceId count = 0;
    for (PlaceId place = 0; place < place_of.size(); ++place) {
      place_of[place] = is_kept(place) ? count++ : kUnseen;
    }
    if (count == place_of.size()) {
      return;
    }
    const auto compact = [&](auto& values) {
      std::erase_if(values,
                    [&](const auto& value) { return place_of[&value - values.data()] == kUnseen; });
    };
    compact(places_.names);
    compact(places_.positions);
    move_to(std::move(places_), place_of, cause);
  }

  void keep_located() {
    keep_if(
        [&](PlaceId place) { return rows_at_[place] > 0 && places_.positions[place].is_located(); },
        "no_position");
  }

  void locate_by(const Places& list) {
    const std::vector<PlaceId> matches = match_places(places_, list);
    if (std::string note = describe_unmatched(places_, matches, list, *source_.places);
        !note.empty()) {
      summary_.notes.push_back(std::move(note));
    }
    move_to(list, matches, source_.is_domain_declared ? "outside_domain" : "unknown_place");
    if (list.frame == Frame::kNone || source_.is_domain_declared) {
      keep_if([&](PlaceId place) { return rows_at_[place] > 0; }, "");
    } else {
      keep_located();
    }
  }

  void locate_named() {
    if (places_.frame == Frame::kNone && source_.onto && source_.onto->frame != Frame::kNone) {
      const std::vector<PlaceId> matches = match_places(places_, *source_.onto);
      places_.frame = source_.onto->frame;
      for (const PlaceId match : matches) {
        places_.positions.push_back(match == kUnseen ? Position() : source_.onto->positions[match]);
      }
      return;
    }
    summary_.averaged_places = merged_.moving;
    if (merged_.moving > 0) {
      summary_.notes.push_back(formatted(
          "The rows give {} more than one position, so the mean is used; give --grid to go by the "
          "coordinates alone.",
          counted(merged_.moving, "named place", "named places")));
    }
    const std::size_t lost =
        places_.positions.size() - std::ranges::count_if(places_.positions, &Position::is_located);
    if (lost > 0 && lost == places_.size()) {
      places_.frame = Frame::kNone;
      places_.positions.clear();
    }
    if (lost > 0) {
      summary_.notes.push_back(formatted("{} no usable coordinates.",
                                         counted(lost, "named place has", "named places have")));
    }
  }

  void lay(const Grid& grid, std::optional<Places>& list) {
    // Names with no coordinates of their own are already exact, or are the cells of `onto`.
    const bool has_coordinates =
        list ? list->frame != Frame::kNone : plan_.place.frame != Frame::kNone;
    if (!has_coordinates && grid.zones() != nullptr) {
      const Places& zones = grid.zones()->places();
      move_to(zones, match_places(places_, zones), "outside_zones");
      keep_located();
      return;
    }
    if (!has_coordinates && (grid.is_exact() || !source_.grid)) {
      summary_.grid.reset();
      return;
    }
    grid.check_fits(places_.frame);
    keep_located();
    PlaceMap map = lay_grid(grid, places_);
    move_to(std::move(map.places), map.place_of, "outside_zones");
    if (list && source_.is_domain_declared && !source_.onto) {
      list = lay_grid(grid, *list).places;
    }
  }

  /// Named places may be zones, and the nearest centre is often that of another zone.
  void refuse_unless_at(const Places& onto) const {
    // Allows for coordinates that were rounded to four decimals.
    constexpr double kSamePlaceM = 15;
    const PlaceFinder finder(onto);
    std::uint64_t at = 0;
    std::uint64_t elsewhere = 0;
    for (PlaceId place = 0; place < places_.size(); ++place) {
      const bool is_at = finder.nearest(places_.positions[place]).distance_m <= kSamePlaceM;
      (is_at ? at : elsewhere) += rows_at_[place];
    }
    if (at < elsewhere) {
      throw InputError(formatted(
          "{} has only coordinates, which aren't those of the named places that it is compared "
          "with; give the --grid (such as a GeoJSON file of zones) or the --places that the counts "
          "were made with",
          source_.paths.front()));
    }
  }

  /// Bare coordinates from another tool may be the centres of its cells, where nobody really is.
  void snap_if_unlike(const Places& onto) {
    const std::vector<PlaceId> matches = match_places(onto, places_);
    if (2 * static_cast<std::size_t>(std::ranges::count(matches, kUnseen)) <= matches.size() ||
        places_.frame != onto.frame) {
      return;
    }
    if (!source_.at_own_resolution && !Grid::behind(onto)) {
      refuse_unless_at(onto);
    }
    const Snapper snapper(onto);
    std::vector<PlaceId> place_of(places_.size());
    parallel_ranges(place_of.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t place = begin; place < end; ++place) {
        const std::uint32_t near = snapper.snap(places_.positions[place]);
        place_of[place] = near == kFarFromPlaces ? kUnseen : near;
      }
    });
    move_to(onto, place_of, "far_from_places");
    summary_.grid.reset();
    summary_.notes.emplace_back("Each row was put at the nearest place of the other file.");
  }

  const TracePlan& plan_;
  const TraceSource& source_;
  MergedPlaces& merged_;
  Places& places_;
  std::vector<std::uint64_t> rows_at_;
  ReadSummary& summary_;
};

}  // namespace

void settle_places(const TracePlan& plan, MergedPlaces& merged, std::vector<std::uint64_t> rows_at,
                   ReadSummary& summary) {
  Settler(plan, merged, std::move(rows_at), summary).run();
}

}  // namespace ashtrace::detail
