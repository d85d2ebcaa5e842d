#include "ashtrace/protect/table/measure.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel.hpp"
#include "ashtrace/base/random.hpp"

namespace ashtrace {
namespace {

using Cells = std::span<const std::uint32_t>;
using Entries = std::vector<Entry>;

std::int64_t fixed(double amount) { return static_cast<std::int64_t>(amount * kUnit); }

int parts_for(double share, double least, double most) {
  return static_cast<int>(std::clamp(share, least, most) * Meter::kParts);
}

/// Calls `visit(row, block, count)` for each block of a level that a person adds to, in order.
template <typename Visit>
void for_each_block(Cells cells, const Levels& levels, std::size_t level, const Visit& visit) {
  const std::uint32_t columns = levels.columns();
  const auto block_at = levels.block_at(level);
  const auto starts = levels.starts(level);
  std::uint32_t row = 0;
  for (std::size_t i = 0; i < cells.size();) {
    if (cells[i] - row * columns >= columns) {
      row = cells[i] / columns;
    }
    const std::uint32_t block = block_at[cells[i] - row * columns];
    const std::uint32_t end = row * columns + starts[block + 1];
    const std::size_t first = i++;
    while (i < cells.size() && cells[i] < end) {
      ++i;
    }
    visit(row, block, static_cast<std::int64_t>(i - first));
  }
}

/// Takes the measurements in turn. People's data is read only inside a query's `contribute`, one
/// person at a time, and in `energies_`, which holds for each person a function of their own cells.
class Surveyor {
 public:
  Surveyor(const Contributions& people, std::size_t rows, const Levels& levels, Meter& meter)
      : people_(people), levels_(levels), meter_(meter), table_{.rows = rows} {}

  MeasuredTable run(const TableHints& hints) && {
    find_energies();
    count_people();
    const SizeHistogram activity = measure_histogram(
        "activity", {1, hints.most_cells.value_or(levels_.columns())},
        [&](std::size_t person) { return static_cast<double>(people_[person].size()); });
    table_.survey.activity = activity.mean();
    measure_energy();
    measure_crowding();
    measure_profile(activity.top(0.5));

    gains_ = choose_gains(levels_, table_.survey, mu_left());
    // The largest norm is that of a person who stays in one row throughout.
    const double root = std::sqrt(levels_.columns());
    const SizeHistogram norms =
        measure_histogram("norms", {1 / root, hints.most_cells.value_or(root)},
                          [&](std::size_t person) { return norm(person); });
    const BoundChoice choice = choose_bound(norms, table_.survey, mu_left() / hints.cost_of_noise);
    table_.weight_variance = choice.weight_variance;
    measure_weight_lost(choice.bound, activity.top(0.002));
    measure_sheets(choice.bound);
    return std::move(table_);
  }

 private:
  double mu_left() const {
    return meter_.mu() * std::sqrt(1.0 * meter_.parts_left() / Meter::kParts);
  }

  template <typename Contribute>
  const Measurement& measure(std::string name, std::size_t size, double bound, int parts,
                             const Contribute& contribute) {
    const Query query{std::move(name), size, fixed(bound), people_.size(),
                      [&](std::size_t person, Entries& entries) {
                        if (!people_[person].empty()) {
                          contribute(person, entries);
                        }
                      }};
    return table_.measurements.emplace_back(meter_.measure(query, parts));
  }

  /// A person's squared norm in each level's sums, each sum over the root of its block's width.
  std::span<const double> energies(std::size_t person) const {
    return {&energies_[person * levels_.size()], levels_.size()};
  }

  void find_energies() {
    energies_.resize(people_.size() * levels_.size());
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      std::vector<double> inverse_widths(levels_.blocks(level));
      for (std::size_t block = 0; block < inverse_widths.size(); ++block) {
        inverse_widths[block] = 1.0 / levels_.width(level, block);
      }
      parallel_ranges(people_.size(), [&](std::size_t begin, std::size_t end) {
        for (std::size_t person = begin; person < end; ++person) {
          double energy = 0;
          for_each_block(people_[person], levels_, level, [&](auto, auto block, auto count) {
            energy += count * count * inverse_widths[block];
          });
          energies_[person * levels_.size() + level] = energy;
        }
      });
    }
  }

  double norm(std::size_t person) const {
    double sum = 0;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      sum += gains_[level] * gains_[level] * energies(person)[level];
    }
    return std::sqrt(sum);
  }

  void count_people() {
    constexpr int kParts = 20;
    const Measurement& count = measure("people", 1, 1, kParts, [](std::size_t, Entries& entries) {
      entries.push_back({0, kUnit});
    });
    table_.survey.people = std::max({count.value(0), count.noise(), 1.0});
    // The more people, the less of the budget it takes to learn about them.
    survey_parts_ = parts_for(12 / (table_.survey.people * meter_.mu()), 0.001, 0.012);
  }

  template <typename SizeOf>
  SizeHistogram measure_histogram(std::string name, SizeHistogram histogram,
                                  const SizeOf& size_of) {
    const Measurement& bins = measure(
        std::move(name), histogram.people.size(), 1, survey_parts_,
        [&](std::size_t person, Entries& entries) {
          entries.push_back({static_cast<std::uint32_t>(histogram.bin_of(size_of(person))), kUnit});
        });
    for (std::size_t bin = 0; bin < histogram.people.size(); ++bin) {
      histogram.people[bin] = bins.value(bin);
    }
    histogram.drop_noise(bins.noise());
    return histogram;
  }

  void measure_energy() {
    // The roots of the shares have a norm of 1, and keep small shares clear of the noise.
    const Measurement& roots = measure(
        "energy", levels_.size(), 1, survey_parts_, [&](std::size_t person, Entries& entries) {
          const auto own = energies(person);
          for (std::uint32_t level = 0; level < own.size(); ++level) {
            const double added = std::max(own[level] - (level == 0 ? 0 : own[level - 1]), 0.0);
            entries.push_back({level, fixed(std::sqrt(added / own.back()))});
          }
        });
    std::vector<double>& energy = table_.survey.energy;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      energy.push_back(std::pow(std::max(roots.value(level), roots.noise()), 2));
    }
    const double total = std::accumulate(energy.begin(), energy.end(), 0.0);
    std::ranges::for_each(energy, [&](double& share) { share /= total; });
  }

  /// Rows summed into buckets under random signs keep their sum of squares (Alon, Matias and
  /// Szegedy, 1996), and gather far less noise than a value for each row would.
  void measure_crowding() {
    const std::size_t buckets = std::min<std::size_t>(table_.rows, 128);
    const Measurement& sums =
        measure("crowding", buckets, 1, survey_parts_, [&](std::size_t person, Entries& entries) {
          for_each_block(people_[person], levels_, 0, [&](auto row, auto, auto count) {
            const auto bucket = static_cast<std::uint32_t>(row * buckets / table_.rows);
            if (entries.empty() || entries.back().index != bucket) {
              entries.push_back({bucket, 0});
            }
            const std::int64_t share = fixed(1.0 * count / people_[person].size());
            entries.back().amount += mix(row) % 2 == 0 ? share : -share;
          });
        });
    double squares = -std::sqrt(2.0 * buckets) * std::pow(sums.noise(), 2);
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      squares += std::pow(sums.value(bucket), 2) - std::pow(sums.noise(), 2);
    }
    table_.survey.busy_rows = std::clamp(
        std::pow(table_.survey.people, 2) / std::max(squares, 1e-9), 1.0, 1.0 * table_.rows);
  }

  void measure_profile(double usual_activity) {
    constexpr double kWantedError = 0.03;
    const std::uint32_t columns = levels_.columns();
    const double error_with_all =
        columns / (table_.survey.people * meter_.mu() * std::sqrt(usual_activity));
    const int parts = parts_for(std::pow(error_with_all / kWantedError, 2), 0.002, 0.05);
    table_.profile = table_.measurements.size();
    measure("profile", columns, std::sqrt(usual_activity), parts,
            [&](std::size_t person, Entries& entries) {
              thread_local std::vector<std::uint32_t> positions;
              positions.clear();
              for (const std::uint32_t cell : people_[person]) {
                positions.push_back(cell % columns);
              }
              hwy::VQSort(positions.data(), positions.size(), hwy::SortAscending());
              for_each_block(positions, levels_, levels_.finest(), [&](auto, auto at, auto count) {
                entries.push_back({at, count * kUnit});
              });
            });
  }

  void measure_weight_lost(double bound, double high_activity) {
    // An error here scales the whole table, so it is measured to about 1%.
    const Survey& survey = table_.survey;
    const double error_with_all = high_activity / (survey.people * survey.activity * meter_.mu());
    const int parts = parts_for(std::pow(error_with_all / 0.005, 2), 0.001, 0.03);
    const Measurement& mass =
        measure("weight", 2, 1, parts, [&](std::size_t person, Entries& entries) {
          const double own = std::min(people_[person].size() / high_activity, 1.0);
          const double weight = std::min(bound / norm(person), 1.0);
          entries = {{0, fixed(own * weight)}, {1, fixed(own * (1 - weight))}};
        });
    if (mass.value(0) > 3 * mass.noise() && mass.value(1) > 2 * mass.noise()) {
      table_.rescale = 1 + mass.value(1) / mass.value(0);
    }
  }

  void measure_sheets(double bound) {
    std::size_t size = 0;
    for (std::size_t level = 0; level < levels_.size(); ++level) {
      if (gains_[level] > 0) {
        Sheet& sheet = table_.sheets.emplace_back(level, size);
        for (std::size_t block = 0; block < levels_.blocks(level); ++block) {
          const double gain = gains_[level] / std::sqrt(levels_.width(level, block));
          sheet.gains.push_back(std::max<std::int64_t>(fixed(gain), 1));
        }
        size += table_.rows * sheet.gains.size();
      }
    }
    measure("table", size, bound, meter_.parts_left(), [&](std::size_t person, Entries& entries) {
      for (const Sheet& sheet : table_.sheets) {
        for_each_block(
            people_[person], levels_, sheet.level, [&](auto row, auto block, auto count) {
              const auto index =
                  static_cast<std::uint32_t>(sheet.first + row * sheet.gains.size() + block);
              entries.emplace_back(index, count * sheet.gains[block]);
            });
      }
    });
  }

  const Contributions& people_;
  const Levels& levels_;
  Meter& meter_;
  std::vector<double> energies_;
  MeasuredTable table_;
  int survey_parts_ = 0;
  std::vector<double> gains_;
};

}  // namespace

MeasuredTable measure_table(const Contributions& people, std::size_t rows, const Levels& levels,
                            Meter& meter, const TableHints& hints) {
  return Surveyor(people, rows, levels, meter).run(hints);
}

}  // namespace ashtrace
