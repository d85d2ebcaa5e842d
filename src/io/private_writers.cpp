#include "ashtrace/io/private_writers.hpp"

#include <algorithm>
#include <cmath>

#include "ashtrace/io/detail/row_batches.hpp"
#include "ashtrace/io/writers.hpp"

namespace ashtrace {
namespace {

/// `places` name a row of the table: one column, or an origin and a destination.
void write_sums(const std::string& path, const MeasuredTable& measured, const Levels& levels,
                const Timeline& timeline, const std::vector<Column>& places) {
  const std::vector<Sheet>& sheets = measured.sheets;
  const Measurement& table = measured.measurements.back();
  Texts level_names;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    level_names.push_back(levels.name(level));
  }
  std::vector<Column> columns{{"level", level_names},
                              {"block", Integers()},
                              time_column(timeline),
                              {"sum", Numbers()},
                              {"noise", Numbers()}};
  columns.insert(columns.begin() + 1, places.begin(), places.end());
  const std::size_t place_count = std::get<Texts>(places[0].values).size();
  detail::write_rows(
      path, columns, Access::kUsual, table.values.size(), [&](std::size_t first, std::size_t end) {
        Picks names;
        Picks origins;
        Picks own_places;
        Integers blocks;
        Picks slots;
        Numbers sums;
        Numbers noises;
        for (std::size_t index = first; index < end; ++index) {
          const Sheet& sheet = *(std::ranges::upper_bound(sheets, index, {}, &Sheet::first) - 1);
          const std::size_t row = (index - sheet.first) / sheet.gains.size();
          const std::size_t block = (index - sheet.first) % sheet.gains.size();
          names.push_back(sheet.level);
          origins.push_back(row / place_count);
          own_places.push_back(row % place_count);
          blocks.push_back(block);
          slots.push_back(levels.first_column(sheet.level, block));
          sums.push_back(1.0 * table.values[index] / sheet.gains[block]);
          noises.push_back(1.0 * table.sigma / sheet.gains[block]);
        }
        Batch batch{std::move(names), std::move(own_places),   Values(std::move(blocks)),
                    std::move(slots), Values(std::move(sums)), Values(std::move(noises))};
        if (places.size() > 1) {
          batch.insert(batch.begin() + 1, std::move(origins));
        }
        return batch;
      });
}

}  // namespace

void write_private_counts(const std::string& path, const PrivateCounts& counts) {
  std::vector<Column> columns = place_columns(counts.places);
  const std::size_t place_column_count = columns.size();
  columns.insert(columns.begin(), time_column(counts.timeline));
  columns.push_back({"count", Integers()});
  columns.push_back({"margin", Integers()});
  detail::write_rows(path, columns, Access::kUsual, counts.cells.size(),
                     [&](std::size_t first, std::size_t end) {
                       Picks slots;
                       Picks places;
                       Integers values;
                       Integers margins;
                       for (std::size_t row = first; row < end; ++row) {
                         slots.push_back(row / counts.places.size());
                         places.push_back(row % counts.places.size());
                         const EstimatedCell& cell = counts.at(places.back(), slots.back());
                         values.push_back(cell.count);
                         margins.push_back(cell.margin);
                       }
                       Batch batch{std::move(slots)};
                       batch.insert(batch.end(), place_column_count, places);
                       batch.emplace_back(Values(std::move(values)));
                       batch.emplace_back(Values(std::move(margins)));
                       return batch;
                     });
}

void write_measurements(const std::string& path, const PrivateCounts& counts) {
  write_sums(path, counts.measured, counts.levels, counts.timeline,
             {place_columns(counts.places)[0]});
}

void write_private_flows(const std::string& path, const PrivateFlows& flows) {
  const std::size_t places = flows.places.size();
  std::vector<Column> columns = pair_columns(flows.places);
  columns.insert(columns.begin(), time_column(flows.timeline));
  columns.insert(columns.end(),
                 {{"count", Integers()}, {"margin", Integers()}, {"mean", Numbers()}});
  detail::write_rows(path, columns, Access::kUsual, flows.estimate.cells.size(),
                     [&](std::size_t first, std::size_t end) {
                       Picks slots;
                       Picks origins;
                       Picks destinations;
                       Integers values;
                       Integers margins;
                       Numbers means;
                       for (std::size_t row = first; row < end; ++row) {
                         slots.push_back(row / (places * places));
                         origins.push_back(row / places % places);
                         destinations.push_back(row % places);
                         const std::size_t cell =
                             flows.cell_of({slots.back(), origins.back(), destinations.back()});
                         values.push_back(flows.estimate.cells[cell].count);
                         margins.push_back(flows.estimate.cells[cell].margin);
                         means.push_back(std::round(1000.0 * flows.estimate.means[cell]) / 1000);
                       }
                       return Batch{std::move(slots),           std::move(origins),
                                    std::move(destinations),    Values(std::move(values)),
                                    Values(std::move(margins)), Values(std::move(means))};
                     });
}

void write_measurements(const std::string& path, const PrivateFlows& flows) {
  write_sums(path, flows.pairs, flows.levels, flows.timeline, pair_columns(flows.places));
}

}  // namespace ashtrace
