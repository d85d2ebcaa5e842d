#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ashtrace/base/groups.hpp"
#include "ashtrace/contest/file.hpp"
#include "ashtrace/contest/rules/pws2019/regions.hpp"
#include "ashtrace/model/records.hpp"

namespace ashtrace::contest::pws2019 {

inline constexpr std::string_view kUserHeader = "user_id,time_id,reg_id";
inline constexpr std::string_view kReleaseHeader = "pse_id,time_id,reg_id";
inline constexpr std::string_view kRegionHeader = "reg_id";

/// The sample attacks compare all pairs.
inline constexpr std::size_t kMaxPeople = 20'000;

/// For each row one region, several, or none for `*`.
using Cells = Groups<Region>;

/// People numbered one after another, each with a row for the same run of times.
struct Traces {
  std::size_t first_id = 1;
  std::size_t people = 0;
  std::size_t first_time = 1;
  std::size_t times = 0;
  /// By person, then time.
  Cells cells;

  /// `time` counts from 0.
  std::span<const Region> at(std::size_t person, std::size_t time) const {
    return cells[person * times + time];
  }
  std::size_t slot_of(std::size_t time) const { return (first_time - 1 + time) % kSlotsADay; }
};

/// What a `reg_id` may hold.
enum class Holds { kOneRegion, kOneOrHidden, kAnySet };

/// These throw Refusal.
Traces read_traces(const File& file, std::string_view header, Holds holds);
Cells read_cells(const File& file, std::size_t rows, Holds holds);

std::string write_traces(const Traces& traces, std::string_view header);
std::string write_cells(const Cells& cells);
std::string write_regions(std::span<const Region> regions);

/// An identity guess. People count from 0.
std::string write_people(std::span<const PersonId> people);

/// The traces as the rest of ashtrace takes them. People keep their order, a set is a place called
/// "12 13 44", and the days are working days.
Records to_records(const Traces& traces);

/// The time in `traces`, from 0, of one of those records.
std::size_t time_of(const Traces& traces, const Record& record);

}  // namespace ashtrace::contest::pws2019
