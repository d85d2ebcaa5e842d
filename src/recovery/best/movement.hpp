#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "ashtrace/recovery/best/routine.hpp"
#include "ashtrace/recovery/best/town.hpp"

namespace ashtrace::best {

/// As much of a track's past as its next step depends on.
struct Walker {
  /// After this many slots at a place, how many more it has been no longer matters.
  static constexpr SlotId kSettled = 3;

  /// After so many slots at a place, which may be the one that it is at.
  Walker after(PlaceId to, std::uint8_t to_haunt, SlotId slots) const {
    const bool stays = to == place;
    return {to, stays || place == kUnseen ? origin : place,
            static_cast<std::uint8_t>(std::min(stays ? dwell + slots : slots - 1, kSettled)),
            to_haunt};
  }

  PlaceId place;
  /// The last place at which it was seen before it came here. Never kUnseen.
  PlaceId origin;
  /// The slots that it has stayed on for.
  std::uint8_t dwell;
  std::uint8_t haunt;
};

/// A number for each of the reasons for which a track that moves picks a place.
struct ByMotive {
  static constexpr std::size_t kMotives = 12;

  /// To go home, to go back, to vanish, and to go on as it usually does from here.
  FourFloats ways{};
  /// To pick a haunt by each of Haunt::draws.
  FourFloats habits{};
  /// To go somewhere new.
  ByRange trips{};

  float operator[](std::size_t motive) const { return (this->*kParts[motive / 4])[motive % 4]; }
  void set(std::size_t motive, float value) { (this->*kParts[motive / 4])[motive % 4] = value; }

  ByMotive operator*(const ByMotive& other) const {
    return {ways * other.ways, habits * other.habits, trips * other.trips};
  }
  void add(const ByMotive& other, float times = 1) {
    *this = {ways + other.ways * times, habits + other.habits * times, trips + other.trips * times};
  }
  float sum() const {
    const FourFloats sums = ways + habits + trips;
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

 private:
  static constexpr std::array kParts{&ByMotive::ways, &ByMotive::habits, &ByMotive::trips};
};

/// How people move: whether they leave a place, given what it is to them, and where they go, as a
/// mixture of motives. It holds no fitted constant: it learns all its rates from tracks.
class Movement {
  static constexpr std::size_t kAges = 3;
  static constexpr std::size_t kWatches = 8;
  static constexpr std::size_t kStates = kKinds * kAges * Haunt::kLevels * kWatches;
  static constexpr std::size_t kOccasions = kKinds * 2 * kWatches;

 public:
  /// What some tracks did, by the situation that they were in.
  struct Tally {
    void operator+=(const Tally& other);

    struct Choices {
      ByMotive chosen;
      ByMotive offered;
      float onward = 0;
      float turns = 0;
    };
    std::array<float, kStates> slots{};
    std::array<float, kStates> departures{};
    std::array<Choices, kOccasions> choices{};
  };

  /// Vague: people mostly stay, and all motives are alike.
  explicit Movement(const Town& town);

  float chance_of_staying(const Haunt& haunt, std::size_t dwell, SlotId slot) const {
    return staying_at(haunt, slot)[dwell];
  }

  /// For each dwell that a walker may have at `first`, the chance of staying at each haunt until
  /// `end`.
  std::array<FourFloats, 4> chances_of_lingering(const std::array<const Haunt*, 4>& haunts,
                                                 SlotId first, SlotId end) const {
    std::array<FourFloats, 4> chances;
    chances.fill(FourFloats{} + 1);
    for (SlotId slot = first; slot < end; ++slot) {
      for (std::size_t i = 0; i < haunts.size(); ++i) {
        FourFloats staying;
        std::memcpy(&staying,
                    &staying_at(*haunts[i], slot)[std::min(slot - first, Walker::kSettled)],
                    sizeof staying);
        chances[i] *= staying;
      }
    }
    return chances;
  }

  /// That a walker who leaves picks the place.
  float chance_of_move(const Walker& walker, const Routine& routine, PlaceId to,
                       std::uint8_t to_haunt, SlotId slot) const;

  /// The day begins at `first`.
  void observe(Walker walker, const Itinerary& itinerary, const Routine& routine, SlotId first,
               Tally& tally) const;

  /// A step of expectation-maximisation.
  void learn(const Tally& tally);

 private:
  struct Leaning {
    ByMotive motives;
    /// The share of moves that carry a journey on.
    float onward;
  };

  /// Under each motive, the chance of a place, and 1 if it has any place to offer.
  struct Prospects {
    ByMotive chances;
    ByMotive open;
  };

  /// It runs on past the last dwell that matters, so that four in a row can be read at once.
  using ByDwell = std::array<float, 8>;

  static std::size_t state_of(std::size_t kind, std::size_t dwell, std::size_t level,
                              std::size_t watch) {
    const std::size_t age = (dwell > 0 ? 1 : 0) + (dwell >= Walker::kSettled ? 1 : 0);
    return ((kind * kAges + age) * Haunt::kLevels + level) * kWatches + watch;
  }
  const ByDwell& staying_at(const Haunt& haunt, SlotId slot) const {
    return staying_[haunt.kind][town_.watch[slot]][haunt.levels[town_.phase[slot]]];
  }
  void set_leaving(std::span<const float> by_state);
  std::size_t occasion_of(const Walker& walker, const Routine& routine, SlotId slot) const;
  Prospects list_prospects(const Walker& walker, const Routine& routine, PlaceId to,
                           std::uint8_t to_haunt, SlotId slot) const;
  float onward_ratio(const Walker& walker, PlaceId to) const;

  const Town& town_;
  std::array<std::array<std::array<ByDwell, Haunt::kLevels>, kWatches>, kKinds> staying_;
  std::array<Leaning, kOccasions> leanings_;
};

}  // namespace ashtrace::best
