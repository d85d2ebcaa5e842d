#include "ashtrace/cluster/detail/row_runs.hpp"

#include <stdexcept>

#include "ashtrace/base/large_memory.hpp"

namespace ashtrace::detail {
namespace {

void check(bool is_sound) {
  if (!is_sound) {
    throw std::runtime_error("the rows that a worker was sent are damaged");
  }
}

/// Seven bits a byte, the lowest first.
void put_number(std::uint32_t number, Bytes& bytes) {
  for (; number >= 0x80; number >>= 7) {
    bytes.push_back(static_cast<char>(number | 0x80));
  }
  bytes.push_back(static_cast<char>(number));
}

std::uint32_t take_number(std::string_view& bytes) {
  std::uint32_t number = 0;
  for (int shift = 0;; shift += 7) {
    check(!bytes.empty() && shift < 32);
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= (byte & 0x7fU) << shift;
    if (byte < 0x80) {
      return number;
    }
  }
}

}  // namespace

Bytes to_runs(std::span<const Record> rows) {
  Bytes runs;
  for (std::size_t first = 0, end = 0; first < rows.size(); first = end) {
    // A step back in time wraps around, here and again on reading.
    const std::uint32_t step = rows[first].time - (first == 0 ? 0 : rows[first - 1].time);
    do {
      ++end;
    } while (end < rows.size() && rows[end].place == rows[first].place &&
             rows[end].time - rows[end - 1].time == step);
    put_number(static_cast<std::uint32_t>(end - first), runs);
    put_number(step, runs);
    put_number(rows[first].place, runs);
  }
  return runs;
}

std::vector<Record> from_runs(std::string_view runs, std::size_t count) {
  std::vector<Record> rows;
  assign_large(rows, count, {});
  std::size_t filled = 0;
  for (std::uint32_t time = 0; !runs.empty();) {
    const std::size_t end = filled + take_number(runs);
    const std::uint32_t step = take_number(runs);
    const PlaceId place = take_number(runs);
    check(end <= count);
    while (filled < end) {
      rows[filled++] = {time += step, place};
    }
  }
  check(filled == count);
  return rows;
}

}  // namespace ashtrace::detail
