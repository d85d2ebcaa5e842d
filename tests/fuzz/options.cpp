// The input is the value of an option.
#include "ashtrace/base/checks.hpp"
#include "ashtrace/geo/area.hpp"
#include "ashtrace/geo/grid.hpp"
#include "ashtrace/io/detail/time_rules.hpp"
#include "ashtrace/model/timeline.hpp"
#include "ashtrace/risk/unicity.hpp"
#include "ashtrace/wifi/sightings.hpp"
#include "fuzz.hpp"

using namespace ashtrace;

void fuzz(std::string_view bytes) {
  allowing_refusal([&] {
    const Grid grid = Grid::parse(bytes);
    require(Grid::parse(grid.name()) == grid);
  });
  allowing_refusal([&] {
    const SlotLength slot = SlotLength::parse(bytes);
    require(SlotLength::parse(slot.name()) == slot);
  });
  allowing_refusal([&] { Clock::of_zone(bytes).period_at(0); });
  allowing_refusal([&] { Vagueness::parse(bytes); });
  allowing_refusal([&] { parse_key_period(bytes); });
  allowing_refusal([&] { parse_box(bytes, Frame::kDegrees); });
  allowing_refusal([&] { parse_box(bytes, Frame::kMetres); });
}
