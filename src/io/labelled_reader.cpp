#include "ashtrace/io/labelled_reader.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>
#include <utility>

#include "ashtrace/base/checks.hpp"
#include "ashtrace/base/errors.hpp"
#include "ashtrace/base/random.hpp"
#include "ashtrace/base/text.hpp"
#include "ashtrace/io/detail/count_cells.hpp"
#include "ashtrace/io/detail/counts_layout.hpp"
#include "ashtrace/io/detail/csv_file.hpp"
#include "ashtrace/io/detail/header_signs.hpp"
#include "ashtrace/io/detail/label_columns.hpp"
#include "ashtrace/io/detail/label_names.hpp"
#include "ashtrace/io/detail/numbers.hpp"
#include "ashtrace/io/detail/remarks.hpp"
#include "ashtrace/io/detail/unnamed_totals.hpp"

namespace ashtrace {
namespace detail {
namespace {

using Kind = LabelColumn::Kind;
using Columns = std::vector<LabelColumn>;

/// That so many different counts share a divisor by chance is under one in a thousand.
constexpr std::size_t kCountsThatShowRounding = 10;
constexpr double kLargestCount = 4e9;

CsvOptions labelled_options(const CountsSource& source,
                            const std::vector<std::string>& columns = {}) {
  std::vector<Role> roles = coordinate_roles({}, {});
  std::ranges::copy(time_roles(source.time), std::back_inserter(roles));
  roles.push_back(place_role(source.place, false));
  roles.push_back(user_role({}));
  roles.push_back(origin_role());
  roles.push_back(destination_role());
  roles.push_back(moves_role(source.count));
  return {roles, columns, source.encoding, true};
}

Table open_labelled(const CountsSource& source, const std::vector<std::string>& columns = {}) {
  return {list_files({source.path}, source.places.value_or("")), labelled_options(source, columns)};
}

bool is_number(std::string_view text) { return parse_number(text, LoneMark::kDecimal).has_value(); }

bool has_digit(std::string_view text) {
  return text.find_first_of("0123456789") != std::string_view::npos;
}

/// Whether most of its labels are numbers or marks for hidden ones.
bool holds_numbers(const LabelColumn& column) {
  const auto is_figure = [](const std::string& label) {
    return is_number(label) || label.starts_with('<') || plain_name(label).empty();
  };
  const auto is_count = [&](const std::string& label) {
    return is_figure(label) || is_hiding_mark(label);
  };
  return 2 * std::ranges::count_if(column.labels, is_count) > std::ssize(column.labels) &&
         std::ranges::any_of(column.labels, is_figure);
}

/// Whether the rows of each of `labels` agree in `column`, blanks aside.
bool decides(const LabelColumn& labels, const LabelColumn& column) {
  std::vector<std::uint32_t> code_of(labels.labels.size(), kEveryLabel);
  for (std::size_t row = 0; row < labels.codes.size(); ++row) {
    const std::uint32_t code = column.codes[row];
    if (labels.codes[row] != kEveryLabel && code != kEveryLabel && !column.labels[code].empty()) {
      const std::uint32_t before = std::exchange(code_of[labels.codes[row]], code);
      if (before != kEveryLabel && before != code) {
        return false;
      }
    }
  }
  return true;
}

/// A row of units has no digit, and has only blanks and signs, or a unit in a column of numbers.
bool is_first_row_units(const Columns& all) {
  bool has_a_label = false;
  bool has_a_unit = false;
  for (const LabelColumn& column : all) {
    const std::string& text = column.labels[column.codes[0]];
    if (has_digit(text)) {
      return false;
    }
    has_a_label = has_a_label || !plain_name(text).empty();
    has_a_unit = has_a_unit || (names_a_unit(text) && !names_everybody(text) &&
                                std::ranges::any_of(column.labels, is_number));
  }
  return all[0].codes.size() > 1 && (has_a_unit || !has_a_label);
}

void drop_first_row(LabelColumn& column) {
  column.codes.erase(column.codes.begin());
  std::vector<std::optional<std::string>> used(column.labels.size());
  for (const std::uint32_t code : column.codes) {
    if (!used[code]) {
      used[code] = column.labels[code];
    }
  }
  relabel(column, used);
}

/// Rows with a blank count as totals, as SQL's ROLLUP writes them.
void mark_totals(LabelColumn& column) {
  std::vector<std::optional<std::string>> renamed;
  renamed.reserve(column.labels.size());
  for (const std::string& label : column.labels) {
    const bool is_both_sexes = (column.key == "sex" || column.key == "gender") &&
                               (label == "T" || lower_case(label) == "persons");
    renamed.push_back(label.empty() || is_both_sexes || names_everybody(label)
                          ? std::nullopt
                          : std::optional(label));
  }
  relabel(column, renamed);
}

std::size_t distinct_rows(const Columns& columns, std::size_t without) {
  std::vector<std::uint64_t> hashes(columns[0].codes.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t row = 0; i != without && row < hashes.size(); ++row) {
      hashes[row] = mix(hashes[row], columns[i].codes[row]);
    }
  }
  std::ranges::sort(hashes);
  return std::ranges::unique(hashes).begin() - hashes.begin();
}

/// The columns of a table, by what they hold.
class Sheet {
 public:
  Sheet(const Table& table, const CountsSource& source) : table_(table), source_(source) {
    const Header& header = table.header();
    Columns all = read_text_columns(table);
    if (all[0].codes.empty()) {
      throw InputError(formatted("{} has no rows", table.name()));
    }
    if (is_first_row_units(all)) {
      std::ranges::for_each(all, drop_first_row);
    }
    std::vector<bool> is_taken(all.size());
    const auto take = [&](std::size_t column) {
      is_taken[column] = true;
      return std::move(all[column]);
    };
    for (const std::size_t column : find_time(header, source.time)) {
      times_.push_back(take(column));
    }
    if (const auto found = find_coordinates(header, {}, {})) {
      coordinates_ = {take(found->north), take(found->east)};
      frame_ = found->are_degrees ? Frame::kDegrees : Frame::kMetres;
    }
    if (const auto column = moves_role(source.count).find(header)) {
      values_.push_back(take(*column));
    }
    const bool is_long = !values_.empty();
    const std::size_t place =
        source.place ? *place_role(source.place, false).find(header) : all.size();
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (is_taken[i]) {
        continue;
      }
      LabelColumn& column = all[i];
      column.kind = i == place ? Kind::kPlace : kind_of_column(column.key);
      const bool is_first = labels_.empty() && times_.empty() && values_.empty();
      if (column.labels.size() == 1 && column.labels[0].empty() &&
          (is_long || column.key.empty())) {
        continue;
      }
      const bool is_sure = i == place || names_labels(column.name);
      const bool is_figures = holds_numbers(column);
      if (!is_long && !is_first && is_figures && (column.kind == Kind::kSubgroup || !is_sure) &&
          (names_everybody(column.name) || !names_no_place(column.name))) {
        values_.push_back(std::move(column));
      } else {
        column.is_doubtful = !is_sure && (is_figures || (column.key.empty() && !is_first));
        labels_.push_back(std::move(column));
      }
    }
    if (values_.empty() && !labels_.empty() && holds_numbers(labels_.back())) {
      values_.push_back(std::move(labels_.back()));
      labels_.pop_back();
    }
    if (values_.empty()) {
      refuse_header(header, "has no column for the count", "name it with --count");
    }
  }

  /// The labels and, last, the counts as they are written.
  Columns read(LabelledTable& result, std::vector<std::string>& notes) {
    for (Columns* columns : {&times_, &labels_}) {
      std::ranges::for_each(*columns, mark_totals);
    }
    drop_ends_coordinates(result.columns_not_read);
    locate_places(result.columns_not_read);
    drop_measures(result.columns_not_read);
    result.is_wide = values_.size() > 1;
    result.is_whole = std::ranges::none_of(values_, [](const LabelColumn& column) {
      return column.name.find('%') != std::string::npos || column.key == "share" ||
             column.key.starts_with("percent");
    });
    if (result.is_wide) {
      unpivot();
    }
    for (LabelColumn& column : labels_) {
      // Where nothing else names the places, `name` does.
      column.is_doubtful =
          column.is_doubtful || (column.kind == Kind::kSubgroup && names_people(column.name) &&
                                 (column.key != "name" || has(Kind::kPlace) || has(Kind::kOrigin)));
    }
    Columns columns;
    if (!times_.empty()) {
      columns.push_back(to_time_column(table_, source_, times_[0],
                                       times_.size() > 1 ? &times_[1] : nullptr, notes));
    }
    std::ranges::move(labels_, std::back_inserter(columns));
    columns.push_back(std::move(values_[0]));
    return columns;
  }

 private:
  bool has(Kind kind) const { return std::ranges::count(labels_, kind, &LabelColumn::kind) > 0; }

  /// Those of an origin or a destination are its name if it has no other. If it has, they say
  /// nothing more unless they vary, as the mean of a cell's trips does.
  void drop_ends_coordinates(std::vector<std::string>& not_read) {
    for (std::size_t i = labels_.size(); i-- > 0;) {
      const LabelColumn& column = labels_[i];
      const auto names_it = [&](const LabelColumn& other) {
        return other.kind == column.kind && !names_a_coordinate(other.key);
      };
      if (column.kind != Kind::kSubgroup && names_a_coordinate(column.key) &&
          std::ranges::any_of(labels_, names_it)) {
        if (std::ranges::none_of(labels_, [&](const LabelColumn& other) {
              return names_it(other) && decides(other, column);
            })) {
          not_read.push_back(column.name);
        }
        labels_.erase(labels_.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
  }

  /// Coordinates with no name beside them are the place's name.
  void locate_places(std::vector<std::string>& not_read) {
    if (coordinates_.empty()) {
      return;
    }
    const auto text = [&](std::size_t axis, std::size_t row) -> const std::string& {
      return coordinates_[axis].labels[coordinates_[axis].codes[row]];
    };
    const std::size_t rows = coordinates_[0].codes.size();
    if (!has(Kind::kPlace)) {
      LabelColumn column{.kind = Kind::kPlace, .name = "place", .key = "place"};
      std::vector<std::optional<std::string>> names(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        column.codes.push_back(row);
        if (is_number(text(0, row))) {
          names[row] = text(0, row) + '_' + text(1, row);
        }
      }
      relabel(column, names);
      labels_.push_back(std::move(column));
    }
    LabelColumn& place = *std::ranges::max_element(labels_, {}, [](const LabelColumn& column) {
      return column.kind == Kind::kPlace ? column.labels.size() + 1 : 0;
    });
    for (const LabelColumn& coordinate : coordinates_) {
      if (!decides(place, coordinate)) {
        not_read.push_back(coordinate.name);
      }
    }
    place.frame = frame_;
    place.positions.resize(place.labels.size());
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t code = place.codes[row];
      if (code != kEveryLabel && !place.positions[code].is_located()) {
        const auto north = parse_number(text(0, row), LoneMark::kDecimal);
        const auto east = parse_number(text(1, row), LoneMark::kDecimal);
        place.positions[code] = north && east ? Position{*north, *east} : Position();
      }
    }
  }

  /// Whether it has several labels, or one that is blank in rows which are otherwise no totals.
  bool varies(const LabelColumn& column) const {
    if (column.labels.size() > 1 || column.key == "margin") {
      return true;
    }
    for (std::size_t row = 0; row < column.codes.size(); ++row) {
      const auto is_total = [&](const LabelColumn& other) {
        return &other != &column && other.codes[row] == kEveryLabel;
      };
      if (!column.labels.empty() && column.codes[row] == kEveryLabel &&
          std::ranges::none_of(labels_, is_total) && std::ranges::none_of(times_, is_total)) {
        return true;
      }
    }
    return false;
  }

  /// A margin, a mean or a remark is known by the rows being told apart without it. A column that
  /// has one label names a subgroup all the same.
  void drop_measures(std::vector<std::string>& not_read) {
    for (std::size_t i = labels_.size(); i-- > 0;) {
      LabelColumn& column = labels_[i];
      // Among columns for places, one may be called Station.
      const bool may_be_a_place = values_.size() > 1 && holds_numbers(column) &&
                                  std::ranges::count(labels_, column.kind, &LabelColumn::kind) == 1;
      const bool is_only_guessed = (!names_labels(column.name) || may_be_a_place) &&
                                   column.positions.empty() &&
                                   (!source_.place || plain_name(*source_.place) != column.key);
      if ((column.kind != Kind::kSubgroup && !is_only_guessed) ||
          labels_.size() + times_.size() == 1) {
        continue;
      }
      Columns all = labels_;
      all.insert(all.end(), times_.begin(), times_.end());
      const bool is_varied = varies(column);
      const bool is_index = column.key.empty() && i == 0 && labels_.size() > 1 && is_varied;
      column.is_attribute = is_varied && distinct_rows(all, i) == distinct_rows(all, all.size());
      if (holds_numbers(column) ? column.is_attribute || is_index
                                : column.is_attribute && names_no_place(column.name)) {
        not_read.insert(not_read.begin(), column.name.empty() ? kUnnamedColumn : column.name);
        labels_.erase(labels_.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
  }

  /// Makes a row of each cell. The header's names are times if they look it and the rows have none;
  /// else destinations, places or subgroups, whichever the rows lack first.
  void unpivot() {
    const std::size_t rows = values_[0].codes.size();
    LabelColumn heads;
    LabelColumn cells;
    std::vector<std::optional<std::string>> texts;
    for (LabelColumn& column : values_) {
      heads.codes.insert(heads.codes.end(), rows, heads.labels.size());
      heads.labels.push_back(column.name);
      for (const std::uint32_t code : column.codes) {
        cells.codes.push_back(code + texts.size());
      }
      std::ranges::move(column.labels, std::back_inserter(texts));
    }
    relabel(cells, texts);
    mark_totals(heads);
    for (Columns* columns : {&times_, &labels_}) {
      for (LabelColumn& column : *columns) {
        column.codes.resize(cells.codes.size());
        for (std::size_t row = rows; row < column.codes.size(); ++row) {
          column.codes[row] = column.codes[row - rows];
        }
      }
    }
    values_ = {std::move(cells)};

    const auto is_row_label = [&](const std::string& head) {
      return !labels_.empty() && std::ranges::binary_search(labels_[0].labels, head);
    };
    const bool is_square =
        2 * std::ranges::count_if(heads.labels, is_row_label) > std::ssize(heads.labels);
    if (is_square || (has(Kind::kOrigin) && !has(Kind::kDestination) &&
                      !std::ranges::all_of(heads.labels, names_a_time))) {
      labels_[0].kind = has(Kind::kOrigin) ? labels_[0].kind : Kind::kOrigin;
      labels_[0].is_doubtful = labels_[0].is_doubtful && !is_square;
      heads.kind = Kind::kDestination;
      heads.name = "destination";
    } else if (times_.size() < 2 && (times_.empty() || has(Kind::kPlace)) &&
               std::ranges::all_of(heads.labels, names_a_time)) {
      times_.push_back(std::move(heads));
      return;
    } else {
      const bool has_places = has(Kind::kPlace) || has(Kind::kOrigin);
      heads.kind = has_places ? Kind::kSubgroup : Kind::kPlace;
      heads.name = has_places ? "subgroup" : "place";
    }
    heads.key = heads.name;
    labels_.push_back(std::move(heads));
  }

  const Table& table_;
  const CountsSource& source_;
  Columns times_;
  Columns labels_;
  Columns values_;
  Columns coordinates_;
  Frame frame_ = Frame::kNone;
};

/// Of a count that is capped, as ">99" and "100+" are.
std::optional<double> least_count(std::string_view text, LoneMark mark) {
  for (const std::string_view sign : {">=", "≥", ">"}) {
    if (const auto bound = text.starts_with(sign)
                               ? parse_number(trim(text.substr(sign.size())), mark)
                               : std::nullopt) {
      return *bound + (sign == ">" ? 1 : 0);
    }
  }
  return text.ends_with('+') ? parse_number(text.substr(0, text.size() - 1), mark) : std::nullopt;
}

/// Statistical offices write a dash for zero, and pivot tables a blank. That is what they mean
/// where no zero is written out and another mark hides.
void read_signs_for_zero(const std::vector<std::string>& texts, std::vector<LabelledCount>& counts,
                         LabelledReading& reading) {
  const LabelledTable& table = reading.table;
  std::vector<std::size_t> signs;
  bool has_another_mark = false;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string& text = texts[i];
    if (counts[i].shown == 0U) {
      return;
    }
    if (text == "-" || text == "–" || text == "—" ||
        (text.empty() && table.is_wide && !table.absent_below)) {
      signs.push_back(i);
    } else {
      has_another_mark =
          has_another_mark || (!counts[i].shown && counts[i].low <= 1 && !text.empty());
    }
  }
  if (signs.size() == 1 && has_another_mark) {
    counts[signs[0]] = {0, 0, 0};
    reading.notes.push_back(
        formatted("In {}, a {} is taken for zero, as another mark hides counts.", table.name,
                  texts[signs[0]].empty() ? "blank" : "dash"));
  }
}

std::vector<LabelledCount> interpret_counts(const std::vector<std::string>& texts, char separator,
                                            const CountsSource& source, LabelledReading& reading) {
  const auto cells = interpret_cells(texts, separator, source.hidden_below, reading.notes);
  const auto whole = [](double value) {
    return static_cast<std::uint32_t>(std::clamp(value, 0.0, kLargestCount));
  };
  std::vector<LabelledCount> counts(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string& text = texts[i];
    const double value = cells[i].value;
    if (const auto range = parse_count_range(text, lone_mark_for(separator))) {
      counts[i] = {whole(std::ceil(range->first)), whole(range->second)};
    } else if (cells[i].kind == PublishedCell::Kind::kHidden) {
      counts[i] = {0, whole(std::ceil(value) - 1)};
    } else if (cells[i].kind == PublishedCell::Kind::kShown) {
      if (value == whole(value) && !text.ends_with('%')) {
        counts[i] = {whole(value), whole(value), whole(value)};
      } else {
        reading.table.is_whole = false;
      }
    } else if (const auto least = least_count(text, lone_mark_for(separator))) {
      counts[i].low = whole(*least);
    } else if (!has_digit(text) && !is_hiding_mark(text)) {
      reading.table.words_not_read.push_back(text);
    } else if (has_digit(text) && !(is_number(text) && text.starts_with('-'))) {
      // As "3*", "(1)" or "3 (2%)": a reader of the table sees a count that we don't.
      throw InputError(formatted(
          "{}: a count has marks or words beside its digits, so it can't be told whether it is "
          "shown or hidden; write it as a number, or as <10, 1-9 or >99",
          source.path));
    }
  }
  read_signs_for_zero(texts, counts, reading);
  return counts;
}

/// Halves may have gone either way.
void allow_for_rounding(std::vector<LabelledCount>& counts, std::optional<int> round_to,
                        LabelledReading& reading) {
  std::uint32_t step = 0;
  std::size_t different = 0;
  for (const LabelledCount& count : counts) {
    step = std::gcd(step, count.shown.value_or(0));
    different += count.shown > 0U ? 1 : 0;
  }
  // A table that doesn't fit the stated rounding is an exact one among rounded ones.
  step = round_to                               ? (step % *round_to == 0 ? *round_to : 1)
         : different >= kCountsThatShowRounding ? step
                                                : 1;
  if (step > 1) {
    reading.notes.push_back(
        formatted("{} is taken to be rounded to the nearest {}.", reading.table.name, step));
    for (LabelledCount& count : counts) {
      if (count.shown) {
        count.low -= std::min(count.low, step / 2);
        count.high += step / 2;
      }
    }
  }
}

}  // namespace
}  // namespace detail

LabelledReading read_labelled(const CountsSource& source, std::optional<int> round_to) {
  using namespace detail;
  LabelledReading reading{{.name = source.path}};
  LabelledTable& result = reading.table;
  if (source.hidden_below) {
    check_range("--hidden-below", *source.hidden_below, 1, 1e9);
    result.absent_below = static_cast<std::uint32_t>(std::ceil(*source.hidden_below));
  }
  check_range("--round-to", round_to.value_or(1), 1, 1e6);
  const Table table = open_labelled(source);
  result.columns = Sheet(table, source).read(result, reading.notes);
  const LabelColumn cells = std::move(result.columns.back());
  result.columns.pop_back();

  auto meanings = interpret_counts(cells.labels, table.header().separator, source, reading);
  allow_for_rounding(meanings, round_to, reading);
  if (result.is_whole && std::ranges::count(meanings, LabelledCount::kNoBound,
                                            &LabelledCount::high) == std::ssize(meanings)) {
    throw InputError(formatted("{} holds no count", source.path));
  }
  result.counts.reserve(cells.codes.size());
  for (const std::uint32_t code : cells.codes) {
    result.counts.push_back(meanings[code]);
  }
  find_unnamed_totals(result, reading.notes);
  if (result.absent_below ||
      std::ranges::any_of(meanings, [](const auto& count) { return count.low != count.high; })) {
    // A pipe is empty by now, and one file of several may have its own total.
    std::error_code ignored;
    std::vector<std::string> remarks;
    if (table.is_csv() && std::filesystem::is_regular_file(source.path, ignored)) {
      remarks = read_remarks(source.path, labelled_options(source));
    } else if (table.is_csv()) {
      reading.notes.push_back(
          formatted("Any titles and remarks of {} were not read.", source.path));
    }
    // As in "count (n = 50)".
    remarks.push_back(cells.name);
    interpret_remarks(remarks, result, reading.notes);
  }
  return reading;
}

TableOutline outline_table(const CountsSource& source, const std::optional<std::string>& user,
                           const std::vector<std::string>& columns) {
  using namespace detail;
  const Table table = open_labelled(source, columns);
  const Header& header = table.header();
  const bool has_count = has_column(header, moves_role(source.count));
  // Beside a count, `id` numbers the rows.
  const bool has_people =
      has_count ? has_column(header, sure_user_role(user))
                : has_column(header, user_role(user)) || has_column(header, user_role({}));
  const auto has_kind = [&](Kind kind) {
    return std::ranges::any_of(header.names, [&](const std::string& name) {
      return kind_of_column(plain_name(name)) == kind && names_labels(name);
    });
  };
  const auto count = moves_role(source.count).find(header);
  const bool is_sure = count && (source.count || names_a_count(header.names[*count]));
  // Each of a taxi's trips has its passengers.
  const bool counts_rows =
      has_count || (is_sure && !plain_name(header.names[*count]).starts_with("passenger"));
  return {has_people, counts_rows && has_kind(Kind::kOrigin) && has_kind(Kind::kDestination),
          static_cast<std::size_t>(std::ranges::count(header.names, "")), is_sure};
}

void for_each_column(const CountsSource& source, const std::vector<std::string>& columns,
                     const std::vector<std::string>& names, const VisitColumn& visit) {
  using namespace detail;
  const Table table = open_labelled(source, columns);
  for (std::size_t i = 0; i < table.header().names.size(); ++i) {
    const std::string& own = table.header().names[i];
    const std::string name = own.empty() ? kUnnamedColumn : own;
    if (std::ranges::count(names, name) > 0) {
      visit(name, read_distinct_texts(table, i));
    }
  }
}

Nesting read_nesting(const std::string& path, const std::optional<std::string>& encoding) {
  using namespace detail;
  const Table table(list_files({path}),
                    {.roles = {place_role({}, false)}, .encoding = encoding, .keeps_totals = true});
  Nesting nesting;
  const std::vector<Role> coordinates = coordinate_roles({}, {});
  for (const LabelColumn& column : read_text_columns(table)) {
    if (column.key.empty() ||
        std::ranges::any_of(coordinates, [&](const Role& role) { return role.fits(column.key); })) {
      continue;
    }
    nesting.levels.push_back(column.key);
    nesting.names_places = nesting.names_places || kind_of_column(column.key) == Kind::kPlace;
    nesting.rows.resize(column.codes.size());
    for (std::size_t row = 0; row < column.codes.size(); ++row) {
      nesting.rows[row].push_back(column.labels[column.codes[row]]);
    }
  }
  if (nesting.rows.empty()) {
    throw InputError(formatted("{} has no rows; it needs one for each place, as in place,district",
                               table.name()));
  }
  std::ranges::sort(nesting.rows);
  nesting.rows.erase(std::ranges::unique(nesting.rows).begin(), nesting.rows.end());
  return nesting;
}

}  // namespace ashtrace
