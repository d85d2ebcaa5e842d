#include "ashtrace/protect/flows/timing.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ashtrace/base/parallel.hpp"

namespace ashtrace {
namespace {

/// For each row of ends and each position, how much busier it is than the profile says.
Matrix rhythms_of(const std::vector<EstimatedCell>& ends, const NoisyTable& pairs,
                  std::size_t places) {
  const Levels& levels = pairs.levels();
  const std::size_t columns = levels.columns();
  Matrix rhythms(2 * places, columns);
  std::ranges::fill(rhythms.values, 1);
  for (std::size_t row = 0; row < ends.size() / columns; ++row) {
    const auto cells = std::span(ends).subspan(row * columns, columns);
    double mean = 0;
    double margin = 0;
    for (const EstimatedCell& cell : cells) {
      mean += 1.0 * cell.count / columns;
      margin += 1.0 * cell.margin / columns;
    }
    // A row that is mostly doubt follows the profile.
    const double trust = 0.98 * mean * mean / (mean * mean + 0.1 * margin * margin + 1);
    for (std::size_t position = 0; mean > 0 && position < columns; ++position) {
      const double usual = mean * pairs.profile()[position];
      rhythms[row][position] =
          std::lerp(1.0, (cells[levels.column_at(position)].count + 1) / (usual + 1), trust);
    }
  }
  return rhythms;
}

class Timing {
 public:
  Timing(const std::vector<Belief>& totals, const NoisyTable& pairs,
         const std::vector<EstimatedCell>& ends, std::size_t places)
      : totals_(totals),
        pairs_(pairs),
        levels_(pairs.levels()),
        places_(places),
        rhythms_(rhythms_of(ends, pairs, places)),
        spreads_(levels_.size()) {
    for (std::size_t level = 1; level < levels_.size(); ++level) {
      const Spread usual{1, std::pow(levels_.variation(level), 2)};
      spreads_[level] = level < pairs.depth() ? fit_spread(level).best(usual, 0.3) : usual;
    }
  }

  /// By position.
  std::vector<Belief> cells_of(std::size_t pair) const {
    const std::vector<double> shape = shape_of(pair);
    std::vector<Belief> blocks{totals_[pair]};
    for (std::size_t level = 1; level < levels_.size(); ++level) {
      blocks = refine(pair, level, shape, blocks);
    }
    return blocks;
  }

 private:
  /// The running sum, by position, of how busy the pair should be.
  std::vector<double> shape_of(std::size_t pair) const {
    const auto leaving = rhythms_[pair / places_];
    const auto arriving = rhythms_[places_ + pair % places_];
    std::vector<double> sums(levels_.columns() + 1);
    for (std::size_t at = 0; at < levels_.columns(); ++at) {
      sums[at + 1] = sums[at] + pairs_.profile()[at] * leaving[at] * arriving[at];
    }
    return sums;
  }

  /// The measured sum of each of a level's blocks.
  std::vector<Belief> seen_at(std::size_t pair, std::size_t level) const {
    std::vector<double> contrasts(levels_.blocks(level));
    for (std::size_t coarser = 0; coarser <= level; ++coarser) {
      add_scaled(pairs_.part(contrasts, coarser), pairs_.noise(coarser),
                 pairs_.part(pairs_.contrasts[pair], coarser));
    }
    const std::vector<double> values = levels_.from_contrasts(level, contrasts);
    std::vector<Belief> sums(values.size());
    for (std::size_t block = 0; block < sums.size(); ++block) {
      const double width = levels_.width(level, block);
      sums[block] = {values[block] * std::sqrt(width),
                     width * pairs_.noise(level) * pairs_.noise(level)};
    }
    return sums;
  }

  /// Calls `visit(parent, first, end)` for each block of the level above, with its own blocks.
  template <typename Visit>
  void for_each_family(std::size_t level, const Visit& visit) const {
    const auto starts = levels_.starts(level - 1);
    const auto block_at = levels_.block_at(level);
    for (std::size_t parent = 0; parent + 1 < starts.size(); ++parent) {
      visit(parent, block_at[starts[parent]], block_at[starts[parent + 1] - 1] + 1);
    }
  }

  double share_of(const std::vector<double>& shape, std::size_t level, std::size_t block,
                  std::size_t parent) const {
    const auto own = levels_.starts(level);
    const auto above = levels_.starts(level - 1);
    return (shape[own[block + 1]] - shape[own[block]]) /
           (shape[above[parent + 1]] - shape[above[parent]]);
  }

  std::vector<Belief> refine(std::size_t pair, std::size_t level, const std::vector<double>& shape,
                             const std::vector<Belief>& parents) const {
    const bool is_measured = level < pairs_.depth();
    const std::vector<Belief> seen = is_measured ? seen_at(pair, level) : std::vector<Belief>();
    std::vector<Belief> blocks(levels_.blocks(level));
    for_each_family(level, [&](std::size_t parent, std::size_t first, std::size_t end) {
      const Belief whole = parents[parent];
      double sum = 0;
      double variances = 0;
      for (std::size_t block = first; block < end; ++block) {
        const double expected = whole.mean * share_of(shape, level, block, parent);
        const Belief prior{expected, spreads_[level].at(expected)};
        blocks[block] = is_measured ? believe(prior, seen[block]) : prior;
        sum += blocks[block].mean;
        variances += blocks[block].variance;
      }
      // The blocks must add up to the whole, and the least certain give way most.
      double adjusted = 0;
      for (std::size_t block = first; block < end && variances > 0; ++block) {
        Belief& own = blocks[block];
        const double part = own.variance / variances;
        own.mean = std::max(own.mean + part * (whole.mean - sum), own.mean / 4);
        adjusted += own.mean;
        const double share = share_of(shape, level, block, parent);
        own.variance = own.variance * (1 - part) + share * share * whole.variance;
      }
      for (std::size_t block = first; block < end && adjusted > 0; ++block) {
        blocks[block].mean *= whole.mean / adjusted;
      }
    });
    return blocks;
  }

  /// From the level's own contrasts, which the errors of coarser levels don't reach.
  SpreadFit fit_spread(std::size_t level) const {
    std::vector<SpreadFit> by_origin(places_);
    parallel_tasks(places_, [&](std::size_t origin) {
      for (std::size_t pair = origin * places_; pair < (origin + 1) * places_; ++pair) {
        note_residuals(pair, level, by_origin[origin]);
      }
    });
    return SpreadFit::sum(by_origin);
  }

  void note_residuals(std::size_t pair, std::size_t level, SpreadFit& residuals) const {
    const std::vector<double> shape = shape_of(pair);
    std::vector<Belief> parents{totals_[pair]};
    for (std::size_t coarser = 1; coarser < level; ++coarser) {
      parents = refine(pair, coarser, shape, parents);
    }
    const std::vector<Belief> seen = seen_at(pair, level);
    for_each_family(level, [&](std::size_t parent, std::size_t first, std::size_t end) {
      double surplus = -parents[parent].mean;
      for (std::size_t block = first; block < end; ++block) {
        surplus += seen[block].mean;
      }
      for (std::size_t block = first; block < end && end - first > 1; ++block) {
        const double expected = parents[parent].mean * share_of(shape, level, block, parent);
        const double part = 1.0 * levels_.width(level, block) / levels_.width(level - 1, parent);
        const double residual = seen[block].mean - part * surplus - expected;
        residuals.add(expected, residual * residual / (1 - part), seen[block].variance);
      }
    });
  }

  const std::vector<Belief>& totals_;
  const NoisyTable& pairs_;
  const Levels& levels_;
  std::size_t places_;
  Matrix rhythms_;
  std::vector<Spread> spreads_;
};

}  // namespace

EstimatedFlows estimate_timing(const std::vector<Belief>& totals, const NoisyTable& pairs,
                               const std::vector<EstimatedCell>& ends, std::size_t places) {
  const Timing timing(totals, pairs, ends, places);
  const Levels& levels = pairs.levels();
  const std::size_t size = totals.size() * levels.columns();
  EstimatedFlows flows{std::vector<EstimatedCell>(size), std::vector<float>(size)};
  parallel_ranges(totals.size(), [&](std::size_t begin, std::size_t end) {
    for (std::size_t pair = begin; pair < end; ++pair) {
      const std::vector<Belief> cells = timing.cells_of(pair);
      for (std::size_t position = 0; position < cells.size(); ++position) {
        const std::size_t at = pair * cells.size() + levels.column_at(position);
        flows.cells[at] = summarise(cells[position].mean, cells[position].variance);
        flows.means[at] = static_cast<float>(cells[position].mean);
      }
    }
  });
  return flows;
}

}  // namespace ashtrace
