#include "ashtrace/recovery/best/samples.hpp"

namespace ashtrace::best {

Sample to_sample(const Tracks& tracks) {
  Sample sample;
  for (std::size_t track = 0; track < tracks.size(); ++track) {
    const auto path = tracks[track];
    for (SlotId end = 1; end <= path.size(); ++end) {
      if (end == path.size() || path[end] != path[end - 1]) {
        sample.items.push_back({path[end - 1], end});
      }
    }
    sample.close_group();
  }
  sample.items.shrink_to_fit();
  return sample;
}

Sample to_sample(const Itineraries& itineraries) {
  Sample sample;
  Itinerary whole;
  for (std::size_t track = 0; track < itineraries.size(); ++track) {
    whole.clear();
    for (const Itinerary& day : itineraries[track]) {
      stay_until(whole, day[0].place, day[0].end);
      whole.insert(whole.end(), day.begin() + 1, day.end());
    }
    sample.add_group(whole);
  }
  sample.items.shrink_to_fit();
  return sample;
}

Sample reordered(const Sample& sample, std::span<const TrackId> order) {
  Sample result;
  result.items.reserve(sample.items.size());
  for (const TrackId track : order) {
    result.add_group(sample[track]);
  }
  return result;
}

}  // namespace ashtrace::best
