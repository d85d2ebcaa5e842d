#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ashtrace/geo/cell_finder.hpp"
#include "ashtrace/geo/place_finder.hpp"
#include "ashtrace/io/detail/memo.hpp"
#include "ashtrace/io/detail/place_history.hpp"
#include "ashtrace/io/detail/text_codes.hpp"

namespace ashtrace::detail {

// Why a row has no place, besides kNoCode. All are above any place's code.
inline constexpr std::uint32_t kAtZeroZero = kNoCode - 1;
inline constexpr std::uint32_t kOffTheGlobe = kNoCode - 2;
/// Off the globe, but on it with its coordinates swapped.
inline constexpr std::uint32_t kSwapped = kNoCode - 3;
inline constexpr std::uint32_t kInNoZone = kNoCode - 4;
inline constexpr std::uint32_t kClosed = kNoCode - 5;
inline constexpr std::uint32_t kFarFromPlaces = kNoCode - 6;

/// One of the codes above, or 0 if the position is usable.
std::uint32_t fault_of(Position position, Frame frame);

/// The key of `left_out` for kNoCode or one of the codes above.
const char* cause_of_fault(std::uint32_t fault);

/// Puts positions at the nearest of a list of places.
class Snapper {
 public:
  /// `history` is that of the places, or null.
  explicit Snapper(const Places& places, const PlaceHistory* history = nullptr)
      : places_(places), history_(history), finder_(places) {}

  /// kFarFromPlaces if that is over 50 km away, and farther than it is from its own neighbour.
  std::uint32_t snap(Position position, Era era = kAnyEra) const;

  const Places& places() const { return places_; }

 private:
  const Places& places_;
  const PlaceHistory* history_;
  PlaceFinder finder_;
};

/// How a row's place is found: by its name if there is one, else by the snapper if there is one,
/// else by the grid.
struct PlaceRules {
  /// Indices into a block's columns.
  std::optional<std::size_t> name;
  /// North and east, or none.
  std::vector<std::size_t> coordinates;
  Frame frame = Frame::kNone;
  const Snapper* snapper = nullptr;
  Grid grid;
  /// A row with coordinates and no name, as a bike left between stations has, is named by the
  /// snapper or the grid.
  bool names_the_rest = false;
  /// Each distinct name and position is a place, and the places keep no names.
  bool keeps_pairs = false;
  /// False if exact positions may be several places each, in no order.
  bool merges_positions = true;
  /// Set if the listed places open, close and move.
  const PlaceHistory* history = nullptr;
};

/// The coordinates beside one name.
class Sightings {
 public:
  /// Counts a row with the coordinates of the last, if it has their fingerprint.
  bool repeat(std::uint64_t fingerprint) {
    repeats_ += fingerprint == fingerprint_ ? 1 : 0;
    return fingerprint == fingerprint_;
  }
  void see(Position position, std::uint64_t fingerprint);
  void add(Sightings other);

  /// Their mean, which doesn't depend on their order.
  Position position() const;
  bool do_differ() const { return do_differ_; }

 private:
  void flush();

  std::uint64_t fingerprint_ = 0;
  std::uint64_t repeats_ = 0;
  Position last_;
  Position any_;
  __int128_t north_sum_ = 0;
  __int128_t east_sum_ = 0;
  std::uint64_t count_ = 0;
  bool do_differ_ = false;
};

/// Numbers the places that one thread meets.
class PlaceCoder {
 public:
  explicit PlaceCoder(const PlaceRules& rules) : rules_(&rules), finder_(rules.grid, rules.frame) {}

  /// The columns are `shift` after those that the rules name.
  /// `eras` are the rows', if the rules have a history.
  void encode(const RowBlock& block, Codes& codes, std::size_t shift = 0,
              std::span<const Era> eras = {});

  /// Above every code given so far.
  std::size_t size() const;

  TextCoder names;
  std::vector<Sightings> sightings;
  std::vector<Grid::Cell> cells;
  std::vector<Position> positions;
  /// Beside `positions`, if pairs are kept.
  Codes name_at;

  /// Of the coordinates parsed, how many were usable, and how many kSwapped.
  std::uint64_t usable = 0;
  std::uint64_t swapped = 0;
  /// Whether x and y were all within the range of degrees, and whether any had a fraction.
  bool fit_degrees = true;
  bool have_fractions = false;

 private:
  /// Sets `fault` as fault_of does.
  Position position_at(const RowBlock& block, std::size_t row, std::uint32_t& fault);
  std::uint32_t code_at(const RowBlock& block, std::size_t row);
  std::uint32_t pair_at(const RowBlock& block, std::size_t row, std::uint32_t name);
  std::uint32_t name_by_position(const RowBlock& block, std::size_t row);
  std::uint32_t name_located(std::string_view name, Position position);
  std::uint32_t name_in_era(std::uint32_t name, Era era);
  Era era_at(std::size_t row) const { return eras_.empty() ? kAnyEra : eras_[row]; }

  const PlaceRules* rules_;
  /// Those of the block in hand.
  std::vector<std::size_t> coordinates_;
  std::span<const Era> eras_;
  /// For each name.
  std::vector<std::optional<std::uint32_t>> tower_of_;
  CellFinder finder_;
  std::size_t snapped_ = 0;
  std::vector<std::uint64_t> fingerprints_;
  Memo<std::uint32_t> memo_;
  boost::unordered_flat_map<Grid::Cell, std::uint32_t> code_of_cell_;
};

/// The codes that lost their place, each with its key of `left_out`.
using LostPlaces = boost::unordered_flat_map<std::uint32_t, const char*>;

struct MergedPlaces {
  Places places;
  /// For each coder, the place of each of its codes.
  std::vector<Codes> place_of;
  /// Names that were given more than one position.
  std::size_t moving = 0;
  /// For each place, if they are names with coordinates beside them.
  std::vector<Sightings> sightings;
  /// For each coder, once the places of trips are settled.
  std::vector<LostPlaces> lost;

  /// Sets the positions and `moving` from the sightings.
  void locate();
};

/// `snapped_to` are the snapper's places, if there is one.
MergedPlaces merge_places(std::span<const PlaceCoder* const> coders, const PlaceRules& rules,
                          const Places* snapped_to, bool is_csv);

}  // namespace ashtrace::detail
