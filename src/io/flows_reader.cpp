#include "ashtrace/io/flows_reader.hpp"

#include <algorithm>

#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/count_entries.hpp"
#include "ashtrace/io/detail/csv_layout.hpp"
#include "ashtrace/io/detail/formulas.hpp"

// A table of flows is read as one of counts whose places are pairs, which are parted at the end.
namespace ashtrace {
namespace {

using detail::CountsLayout;
using detail::destination_role;
using detail::Header;
using detail::moves_role;
using detail::origin_role;
using detail::Role;

detail::Table open_flows(const CountsSource& source) {
  std::vector<Role> roles = detail::time_roles(source.time);
  roles.insert(roles.end(), {origin_role(), destination_role(), moves_role(source.count)});
  return {detail::list_files({source.path}, source.places.value_or("")),
          {roles, {}, source.encoding}};
}

CountsLayout layout_of(const CountsSource& source, const Header& header) {
  CountsLayout layout;
  const auto add = [&](std::size_t column) {
    layout.columns.push_back(column);
    return layout.columns.size() - 1;
  };
  std::ranges::transform(find_time(header, source.time), std::back_inserter(layout.time), add);
  layout.origin = add(origin_role().require(header, "call it 'origin'"));
  layout.place.name = add(destination_role().require(header, "call it 'destination'"));
  const std::size_t count = moves_role(source.count).require(header, "name it with --count");
  layout.values = {add(count)};
  layout.value_names = {header.names[count]};
  for (std::size_t column = 0; column < header.names.size(); ++column) {
    if (!header.names[column].empty() && std::ranges::count(layout.columns, column) == 0) {
      layout.names_not_read.push_back(header.names[column]);
    }
  }
  return layout;
}

/// For each pair, its origin and then its destination.
std::vector<std::string> ends_of(const Places& pairs, bool is_csv) {
  std::vector<std::string> ends;
  for (const std::string& pair : pairs.names) {
    const std::size_t mark = pair.find(detail::kPairMark);
    ends.push_back(pair.substr(0, mark));
    ends.push_back(pair.substr(mark + 1));
  }
  if (is_csv) {
    detail::remove_guards(ends);
  }
  return ends;
}

void drop_totals(detail::CountEntries& table, const std::vector<std::string>& ends) {
  std::vector<bool> is_total;
  for (std::size_t end = 0; end < ends.size(); end += 2) {
    is_total.push_back(detail::is_total_word(ends[end]) || detail::is_total_word(ends[end + 1]));
  }
  if (std::erase_if(table.entries, [&](const auto& entry) { return is_total[entry.cell.place]; }) >
      0) {
    table.notes.emplace_back("The rows of totals are not read.");
  }
}

Places distinct_places(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  std::erase_if(names, detail::is_total_word);
  return {.names = std::move(names)};
}

}  // namespace

bool holds_flows(const CountsSource& source) {
  const detail::Table table = open_flows(source);
  return origin_role().find(table.header()) && destination_role().find(table.header()) &&
         moves_role(source.count).find(table.header());
}

FlowsReading read_flows(const CountsSource& source) {
  const detail::Table file = open_flows(source);
  const CountsLayout layout = layout_of(source, file.header());
  detail::CountEntries table = detail::read_count_entries(source, file, layout);
  const std::vector<std::string> ends = ends_of(table.places, file.is_csv());
  drop_totals(table, ends);
  table.places = distinct_places(ends);
  CountsSource timed = source;
  timed.slot = layout.time.empty() ? "none" : source.slot;
  PublishedCounts pairs = detail::settle_entries(table, timed);

  std::vector<PlaceId> place_of;
  place_of.reserve(ends.size());
  for (const std::string& end : ends) {
    place_of.push_back(std::ranges::lower_bound(pairs.places.names, end) -
                       pairs.places.names.begin());
  }
  PublishedFlows flows{std::move(pairs.places),
                       std::move(pairs.timeline),
                       {std::move(pairs.cells.starts), {}},
                       pairs.absent_below};
  flows.cells.items.reserve(pairs.cells.items.size());
  for (const auto& [pair, kind, value] : pairs.cells.items) {
    flows.cells.items.push_back({place_of[2 * pair], place_of[2 * pair + 1], kind, value});
  }
  const auto pair_of = [](const PublishedFlow& flow) {
    return std::pair(flow.origin, flow.destination);
  };
  for (SlotId slot = 0; slot < flows.cells.size(); ++slot) {
    // Guards against formulas change the order of names.
    if (!std::ranges::is_sorted(flows.cells[slot], {}, pair_of)) {
      std::ranges::sort(flows.cells[slot], {}, pair_of);
    }
  }
  return {std::move(flows), std::move(table.notes), layout.names_not_read};
}

}  // namespace ashtrace
