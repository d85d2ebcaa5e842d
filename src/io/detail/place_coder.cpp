#include "ashtrace/io/detail/place_coder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel_order.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/whole_ids.hpp"

namespace ashtrace::detail {
namespace {

constexpr double kNearEnoughM = 50'000;
constexpr double kFarthestM = 1e9;
/// Coordinates are summed as whole multiples of 1 / kScale.
constexpr double kScale = 1e7;
/// Stands for no position where positions are sorted.
constexpr Position kNowhere{2 * kFarthestM, 0};

MergedPlaces merge_named(std::span<const PlaceCoder* const> coders, Frame frame, bool is_csv) {
  std::vector<const TextCoder*> names;
  std::ranges::transform(coders, std::back_inserter(names),
                         [](const PlaceCoder* coder) { return &coder->names; });
  MergedTexts texts = merge_texts(names, is_csv);
  MergedPlaces merged{{frame, std::move(texts.texts)}, std::move(texts.index_of)};
  if (frame != Frame::kNone) {
    merged.sightings.resize(merged.places.size());
    for (std::size_t i = 0; i < coders.size(); ++i) {
      for (std::size_t code = 0; code < coders[i]->sightings.size(); ++code) {
        merged.sightings[merged.place_of[i][code]].add(coders[i]->sightings[code]);
      }
    }
    merged.locate();
  }
  return merged;
}

std::size_t count_codes(std::span<const PlaceCoder* const> coders) {
  return std::transform_reduce(coders.begin(), coders.end(), std::size_t{0}, std::plus(),
                               [](const PlaceCoder* coder) { return coder->size(); });
}

/// `names` has the coders' names merged, if pairs are kept.
MergedPlaces merge_exact(std::span<const PlaceCoder* const> coders, Frame frame,
                         const std::vector<Codes>& names = {}) {
  struct Item {
    Position position;
    std::uint32_t name;
    std::uint32_t* place;
  };
  MergedPlaces merged{{frame}, std::vector<Codes>(coders.size())};
  std::vector<Item> items;
  items.reserve(count_codes(coders));
  for (std::size_t i = 0; i < coders.size(); ++i) {
    merged.place_of[i].resize(coders[i]->positions.size());
    for (std::size_t code = 0; code < coders[i]->positions.size(); ++code) {
      const std::uint32_t name = names.empty() ? kNoCode : coders[i]->name_at[code];
      items.push_back({coders[i]->positions[code], name == kNoCode ? name : names[i][name],
                       &merged.place_of[i][code]});
    }
  }
  const auto key = [](const Item& item) { return std::tie(item.position, item.name); };
  parallel_sort(std::span(items), [&](const Item& a, const Item& b) { return key(a) < key(b); });
  std::vector<Position>& positions = merged.places.positions;
  boost::unordered_flat_map<std::uint32_t, Position> first_of_name;
  for (const Item& item : items) {
    if (positions.empty() || key(*(&item - 1)) != key(item)) {
      // A name with no position sorts last, and borrows one from another row.
      const Position own = item.position == kNowhere ? Position() : item.position;
      const Position first =
          item.name == kNoCode ? own : first_of_name.try_emplace(item.name, own).first->second;
      positions.push_back(own.is_located() ? own : first);
    }
    *item.place = positions.size() - 1;
  }
  return merged;
}

MergedPlaces join_positions(std::span<const PlaceCoder* const> coders, Frame frame) {
  MergedPlaces joined{{frame}};
  std::vector<Position>& positions = joined.places.positions;
  positions.reserve(count_codes(coders));
  for (const PlaceCoder* coder : coders) {
    Codes& codes = joined.place_of.emplace_back(coder->size());
    std::iota(codes.begin(), codes.end(), positions.size());
    positions.insert(positions.end(), coder->positions.begin(), coder->positions.end());
  }
  return joined;
}

MergedPlaces merge_pairs(std::span<const PlaceCoder* const> coders, Frame frame, bool is_csv) {
  MergedPlaces named = merge_named(coders, Frame::kNone, is_csv);
  if (std::ranges::any_of(coders, [](const PlaceCoder* coder) { return coder->usable > 0; })) {
    return merge_exact(coders, frame, named.place_of);
  }
  for (std::size_t i = 0; i < coders.size(); ++i) {
    Codes place_of;
    for (const std::uint32_t name : coders[i]->name_at) {
      place_of.push_back(named.place_of[i][name]);
    }
    named.place_of[i] = std::move(place_of);
  }
  return named;
}

MergedPlaces merge_cells(std::span<const PlaceCoder* const> coders, const PlaceRules& rules) {
  std::vector<Grid::Cell> cells;
  for (const PlaceCoder* coder : coders) {
    cells.insert(cells.end(), coder->cells.begin(), coder->cells.end());
  }
  PlaceMap map = name_cells(rules.grid, rules.frame, cells);
  MergedPlaces merged{std::move(map.places)};
  auto next = map.place_of.begin();
  for (const PlaceCoder* coder : coders) {
    merged.place_of.emplace_back(next, next + coder->cells.size());
    next += coder->cells.size();
  }
  return merged;
}

}  // namespace

std::uint32_t fault_of(Position position, Frame frame) {
  const double north = std::abs(position.north);
  const double east = std::abs(position.east);
  if (std::isnan(north) || std::isnan(east)) {
    return kNoCode;
  }
  if (frame == Frame::kMetres) {
    return north > kFarthestM || east > kFarthestM ? kOffTheGlobe : 0;
  }
  if (north > 90 || east > 180) {
    return north <= 180 && east <= 90 ? kSwapped : kOffTheGlobe;
  }
  return north == 0 && east == 0 ? kAtZeroZero : 0;
}

const char* cause_of_fault(std::uint32_t fault) {
  return fault == kNoCode          ? "no_position"
         : fault == kAtZeroZero    ? "no_fix"
         : fault == kClosed        ? "place_closed"
         : fault == kInNoZone      ? "outside_zones"
         : fault == kFarFromPlaces ? "far_from_places"
                                   : "off_globe";
}

std::uint32_t Snapper::snap(Position position, Era era) const {
  NearPlace near = finder_.nearest(position);
  const auto is_open = [&](const NearPlace& one) {
    return history_ == nullptr || history_->is_open(one.place, era);
  };
  for (unsigned count = 4; !is_open(near); count *= 4) {
    const std::vector<NearPlace> nearest = finder_.nearest(position, count);
    if (const auto open = std::ranges::find_if(nearest, is_open); open != nearest.end()) {
      near = *open;
    } else if (nearest.size() < count) {
      return kClosed;
    }
  }
  const bool is_near =
      near.distance_m <= kNearEnoughM ||
      near.distance_m <= finder_.nearest(places_.positions[near.place], 2).back().distance_m;
  return is_near ? near.place : kFarFromPlaces;
}

void Sightings::flush() {
  if (repeats_ > 0 && last_.is_located()) {
    do_differ_ = do_differ_ || (count_ > 0 && any_ != last_);
    any_ = last_;
    north_sum_ += __int128_t{std::llrint(last_.north * kScale)} * repeats_;
    east_sum_ += __int128_t{std::llrint(last_.east * kScale)} * repeats_;
    count_ += repeats_;
  }
  repeats_ = 0;
}

void Sightings::see(Position position, std::uint64_t fingerprint) {
  flush();
  last_ = position;
  fingerprint_ = fingerprint;
  repeats_ = 1;
}

void Sightings::add(Sightings other) {
  other.flush();
  if (other.count_ > 0) {
    do_differ_ = do_differ_ || other.do_differ_ || (count_ > 0 && any_ != other.any_);
    any_ = other.any_;
    north_sum_ += other.north_sum_;
    east_sum_ += other.east_sum_;
    count_ += other.count_;
  }
}

Position Sightings::position() const {
  const auto mean = [&](__int128_t sum) {
    return static_cast<double>(static_cast<std::int64_t>(sum / count_)) / kScale;
  };
  return do_differ_ ? Position{mean(north_sum_), mean(east_sum_)} : any_;
}

std::size_t PlaceCoder::size() const {
  return rules_->keeps_pairs ? positions.size()
                             : std::max({names.size(), cells.size(), positions.size(), snapped_});
}

Position PlaceCoder::position_at(const RowBlock& block, std::size_t row, std::uint32_t& fault) {
  const LoneMark mark = rules_->frame == Frame::kDegrees ? LoneMark::kDecimal
                                                         : lone_mark_for(block.header->separator);
  // Adding zero turns -0 into 0.
  const Position position{number_at(block, coordinates_[0], row, mark) + 0.0,
                          number_at(block, coordinates_[1], row, mark) + 0.0};
  fault = fault_of(position, rules_->frame);
  usable += fault == 0 ? 1 : 0;
  swapped += fault == kSwapped ? 1 : 0;
  if (fit_degrees && fault == 0 && rules_->frame == Frame::kMetres) {
    fit_degrees = std::abs(position.north) <= 180 && std::abs(position.east) <= 180;
    have_fractions = have_fractions || position.east != std::floor(position.east);
  }
  return position;
}

std::uint32_t PlaceCoder::code_at(const RowBlock& block, std::size_t row) {
  std::uint32_t fault = 0;
  const Position position = position_at(block, row, fault);
  if (fault != 0) {
    return fault;
  }
  if (rules_->snapper != nullptr) {
    const std::uint32_t place = rules_->snapper->snap(position, era_at(row));
    snapped_ = place >= kFarFromPlaces ? snapped_ : std::max<std::size_t>(snapped_, place + 1);
    return place;
  }
  if (rules_->grid.is_exact()) {
    positions.push_back(position);
    return positions.size() - 1;
  }
  const Grid::Cell cell = finder_.cell_at(position);
  if (cell == Grid::kOutside && rules_->grid.zones() != nullptr) {
    return kInNoZone;
  }
  const auto [entry, is_new] = code_of_cell_.try_emplace(cell, cells.size());
  if (is_new) {
    cells.push_back(entry->first);
  }
  return entry->second;
}

std::uint32_t PlaceCoder::pair_at(const RowBlock& block, std::size_t row, std::uint32_t name) {
  std::uint32_t fault = 0;
  const Position position = position_at(block, row, fault);
  if (fault != 0 && name == kNoCode) {
    return fault;
  }
  positions.push_back(fault == 0 ? position : kNowhere);
  name_at.push_back(name);
  return positions.size() - 1;
}

std::uint32_t PlaceCoder::name_located(std::string_view name, Position position) {
  const std::uint32_t code = names.code_of(name);
  sightings.resize(names.size());
  sightings[code].see(position, 0);
  return code;
}

std::uint32_t PlaceCoder::name_by_position(const RowBlock& block, std::size_t row) {
  std::uint32_t fault = 0;
  const Position position = position_at(block, row, fault);
  if (fault != 0) {
    return fault;
  }
  if (rules_->snapper != nullptr) {
    const std::uint32_t place = rules_->snapper->snap(position, era_at(row));
    const Places& listed = rules_->snapper->places();
    return place >= kFarFromPlaces ? place
                                   : name_located(listed.name(place), listed.positions[place]);
  }
  const Grid& grid = rules_->grid;
  if (grid.is_exact()) {
    return name_located(Places{rules_->frame, {}, {position}}.name(0), position);
  }
  const Grid::Cell cell = finder_.cell_at(position);
  const auto [entry, is_new] = code_of_cell_.try_emplace(cell);
  if (is_new) {
    entry->second = name_located(grid.cell_name(cell), grid.centre(cell, rules_->frame));
  }
  return entry->second;
}

std::uint32_t PlaceCoder::name_in_era(std::uint32_t name, Era era) {
  const PlaceHistory& history = *rules_->history;
  while (tower_of_.size() <= name) {
    tower_of_.push_back(history.find_tower(names[tower_of_.size()]));
  }
  const std::optional<std::uint32_t> tower = tower_of_[name];
  if (!tower) {
    return name;
  }
  const PlaceId place = history.place_of(*tower, era);
  return place == kUnseen ? kClosed : names.code_of(history.places().names[place]);
}

void PlaceCoder::encode(const RowBlock& block, Codes& codes, std::size_t shift,
                        std::span<const Era> eras) {
  eras_ = eras;
  if (rules_->name) {
    check_ids_are_whole(block, *rules_->name + shift);
    names.encode(block, *rules_->name + shift, codes);
    for (std::size_t row = 0; row < eras.size(); ++row) {
      codes[row] = codes[row] == kNoCode ? kNoCode : name_in_era(codes[row], eras[row]);
    }
  }
  if (rules_->coordinates.empty()) {
    return;
  }
  coordinates_ = {rules_->coordinates[0] + shift, rules_->coordinates[1] + shift};
  fingerprint_rows(block, coordinates_, fingerprints_);
  for (std::size_t row = 0; row < eras.size(); ++row) {
    fingerprints_[row] = mix(fingerprints_[row], eras[row]);
  }
  if (!rules_->name) {
    codes.resize(block.rows);
    for (std::size_t row = 0; row < block.rows; ++row) {
      codes[row] = memo_.get(fingerprints_[row], [&] { return code_at(block, row); });
    }
    return;
  }
  if (rules_->keeps_pairs) {
    for (std::size_t row = 0; row < block.rows; ++row) {
      const std::uint32_t name = codes[row];
      codes[row] =
          memo_.get(mix(fingerprints_[row], name), [&] { return pair_at(block, row, name); });
    }
    return;
  }
  sightings.resize(names.size());
  for (std::size_t row = 0; row < block.rows; ++row) {
    if (codes[row] == kNoCode) {
      if (rules_->names_the_rest) {
        codes[row] = memo_.get(fingerprints_[row], [&] { return name_by_position(block, row); });
      }
    } else if (codes[row] != kClosed && !sightings[codes[row]].repeat(fingerprints_[row])) {
      std::uint32_t fault = 0;
      const Position position = position_at(block, row, fault);
      sightings[codes[row]].see(fault == 0 ? position : Position(), fingerprints_[row]);
    }
  }
}

void MergedPlaces::locate() {
  places.positions.resize(sightings.size());
  std::ranges::transform(sightings, places.positions.begin(), &Sightings::position);
  moving = std::ranges::count_if(sightings, &Sightings::do_differ);
}

MergedPlaces merge_places(std::span<const PlaceCoder* const> coders, const PlaceRules& rules,
                          const Places* snapped_to, bool is_csv) {
  if (rules.keeps_pairs) {
    return merge_pairs(coders, rules.frame, is_csv);
  }
  if (rules.name) {
    return merge_named(coders, rules.frame, is_csv);
  }
  if (rules.snapper != nullptr) {
    Codes same(snapped_to->size());
    std::iota(same.begin(), same.end(), 0);
    return {*snapped_to, std::vector<Codes>(coders.size(), same)};
  }
  if (!rules.grid.is_exact()) {
    return merge_cells(coders, rules);
  }
  return rules.merges_positions ? merge_exact(coders, rules.frame)
                                : join_positions(coders, rules.frame);
}

}  // namespace ashtrace::detail
