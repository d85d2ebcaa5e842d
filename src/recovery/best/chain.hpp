#pragma once

#include <cstdint>
#include <vector>

#include "ashtrace/recovery/best/exchange.hpp"
#include "ashtrace/recovery/best/movement.hpp"

namespace ashtrace::best {

/// A Markov chain over the sets of tracks that add up to the counts, which learns how people move
/// as it goes (stochastic expectation-maximisation).
class Chain {
 public:
  /// Starts from a first guess that follows the routes.
  Chain(const Town& town, Routes routes);

  /// Offers every track a few exchanges on every day. Unless `is_pinned`, a day may end anywhere,
  /// and the next has to follow.
  void sweep(bool is_pinned, std::uint64_t seed);

  const Itineraries& itineraries() const { return itineraries_; }

 private:
  struct Offer {
    TrackId track;
    TrackId partner;
  };

  template <typename Work>
  void pass_days(const Work& work);
  template <typename Visit>
  void for_each_track(const Visit& visit) const;
  Groups<Offer> draw_offers(std::size_t day, std::uint64_t seed) const;
  void trade(std::size_t day, bool is_pinned, std::uint64_t seed);

  const Town& town_;
  Routes routes_;
  Itineraries itineraries_;
  Movement movement_;
  /// Tracks are dealt into this many teams, a power of two, for the threads.
  std::size_t teams_;
  /// For the day in hand.
  std::vector<Party> parties_;
};

}  // namespace ashtrace::best
